// The memory that a kernel may touch, other than its stack and shared memory.
#pragma once

#include <simulator/abi.h>

#include <array>
#include <cstddef>
#include <vector>

namespace opwright::sdk::simulator {

class Reach {
 public:
  enum Kind : uint8_t { kNone, kPrivate /* parameters and thread-locals */, kGlobal };

  // For the calling OS thread.
  void start_launch(const OwSimLaunch& launch);

  Kind of(const void* address, size_t bytes) {
    for (const Range& range : recent_) {
      if (range.holds(address, bytes)) return range.kind;
    }
    return look_up(address, bytes);
  }

 private:
  struct Range {
    uintptr_t begin = 0;
    size_t bytes = 0;
    Kind kind = kNone;

    bool holds(const void* address, size_t count) const {
      const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - begin;
      return offset < bytes && count <= bytes - offset;
    }
  };

  Kind look_up(const void* address, size_t bytes);
  void find_library(uintptr_t inside);

  std::array<Range, 12> recent_;
  size_t next_ = 0;
  Range parameters_;
  // Of the kernel's library, which holds its __device__ and __constant__ variables.
  std::vector<Range> library_;
};

}  // namespace opwright::sdk::simulator
