// Pages with a wide band on each side that any access faults on.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace opwright::sdk {

// Only address space, so wide enough for an index that is whole rows off.
inline constexpr size_t kGuardBytes = size_t{1} << 20;

// Not thread-safe.
class GuardedPages {
 public:
  // Whole pages, of any content. Their address is null if there is no room.
  std::span<std::byte> open(size_t bytes);
  // An access then faults, until they are given out again.
  void close(std::span<std::byte> pages);

 private:
  // Small ones stay mapped, since making and ending a mapping is most of a small case's time.
  std::vector<std::span<std::byte>> closed_;  // the oldest first
};

}  // namespace opwright::sdk
