// Copies into the caller's arrays that happen as if all at once.
#pragma once

#include <vector>

#include "sdk/core/values.h"

namespace opwright::sdk {

class Deliveries {
 public:
  // Does nothing if `source` already is `destination`.
  void add(const Tensor& destination, const Tensor& source);
  // A source, or a tensor in `bystanders`, that one of the copies would overwrite is cloned first.
  void run(std::span<OwValue> bystanders);

 private:
  struct Copy {
    Tensor destination;
    Tensor source;
  };
  std::vector<Copy> copies_;
};

}  // namespace opwright::sdk
