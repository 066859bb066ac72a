// The default allocator.
#pragma once

#include "sdk/core/storage.h"

namespace opwright::sdk {

inline constexpr size_t kHostAlignment = 64;

// CPU memory, aligned to kHostAlignment. It keeps a few freed large blocks, because faulting in
// fresh pages costs more than most kernels do.
class HostAllocator final : public Allocator {
 public:
  StorageRef allocate(const OwTensor& tensor, size_t bytes) override;
};

extern HostAllocator host_allocator;

}  // namespace opwright::sdk
