// Tensors as DLPack's and back, without a copy.
#pragma once

#include "sdk/core/tensor_impl.h"
#include "sdk/exchange/dlpack_abi.h"

namespace opwright::sdk {

dlpack::Device dlpack_device_of(Place place);

// Why no tensor can lie over this memory, as in "is on ...", or null.
const char* obstacle_in(const dlpack::View& view);

// With no owner yet. There must be no obstacle.
ForeignMemory memory_of(const dlpack::View& view);

// For dlpack::Managed and dlpack::Unversioned. The result keeps the tensor until its deleter is
// called, on any thread.
template <typename Exported>
Exported* to_dlpack(Tensor tensor);

}  // namespace opwright::sdk
