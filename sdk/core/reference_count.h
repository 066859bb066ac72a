// A thread-safe count of owners.
#pragma once

#include <atomic>

namespace opwright::sdk {

class ReferenceCount {
 public:
  void retain() noexcept { count_.fetch_add(1, std::memory_order_relaxed); }
  // True if that was the last owner. A sole owner, the usual case, skips the locked instruction.
  bool release() noexcept {
    return unique() || count_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  }
  int count() const noexcept { return count_.load(std::memory_order_acquire); }
  bool unique() const noexcept { return count() == 1; }

 private:
  std::atomic<int> count_{1};
};

}  // namespace opwright::sdk
