// XLA, or a library built with fast-math, may have set the thread to flush subnormals.
#pragma once

#include <cfenv>

namespace opwright::sdk {

// Gives this thread the default rounding, with subnormals, for as long as it lives.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    fegetmode(&before_);
    fesetmode(FE_DFL_MODE);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { fesetmode(&before_); }

 private:
  femode_t before_{};
};

}  // namespace opwright::sdk
