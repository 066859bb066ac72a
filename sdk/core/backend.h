// The ways in which a device can run kernels.
#pragma once

#include <opwright/abi.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace opwright::sdk {

enum class Backend : uint8_t { kCpuSimd, kCpuReference, kCudaNative, kCudaSimulator };

struct BackendName {
  const char* device;
  const char* name;
};

// In the order of Backend.
inline constexpr std::array<BackendName, 4> kBackendNames{
    {{"cpu", "simd"}, {"cpu", "reference"}, {"cuda", "native"}, {"cuda", "simulator"}}};

constexpr const BackendName& names_of(Backend backend) {
  return kBackendNames[static_cast<size_t>(backend)];
}

}  // namespace opwright::sdk
