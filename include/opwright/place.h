// Where a tensor's memory is.
#pragma once

#include <opwright/abi.h>

namespace opwright {

enum class AllocationType : int8_t {
  UNDEFINED = OW_DEVICE_UNDEFINED,
  CPU = OW_DEVICE_CPU,
  GPU = OW_DEVICE_CUDA,
  GPUPINNED = OW_DEVICE_CUDA_PINNED,
};

class Place {
 public:
  constexpr Place() = default;
  constexpr explicit Place(OwDevice device) : device_(device) {}
  constexpr explicit Place(AllocationType type, int index = 0)
      : device_{static_cast<int32_t>(type), index} {}

  constexpr AllocationType GetType() const { return static_cast<AllocationType>(device_.type); }
  constexpr int GetDeviceId() const { return device_.index; }
  constexpr OwDevice device() const { return device_; }

  friend constexpr bool operator==(Place a, Place b) {
    return a.device_.type == b.device_.type && a.device_.index == b.device_.index;
  }
  friend constexpr bool operator!=(Place a, Place b) { return !(a == b); }

 private:
  OwDevice device_{OW_DEVICE_UNDEFINED, 0};
};

struct CPUPlace : Place {
  constexpr CPUPlace() : Place(AllocationType::CPU) {}
};

struct GPUPlace : Place {
  constexpr explicit GPUPlace(int index = 0) : Place(AllocationType::GPU, index) {}
};

}  // namespace opwright
