#include "sdk/exchange/dlpack.h"

#include <algorithm>
#include <array>

namespace opwright::sdk {
namespace {

using enum DataType;

// The commonest first.
constexpr std::pair<DataType, dlpack::Type> kTypes[] = {{FLOAT32, {dlpack::kFloat, 32}},
                                                        {INT64, {dlpack::kInt, 64}},
                                                        {FLOAT64, {dlpack::kFloat, 64}},
                                                        {BFLOAT16, {dlpack::kBfloat, 16}},
                                                        {FLOAT16, {dlpack::kFloat, 16}},
                                                        {INT32, {dlpack::kInt, 32}},
                                                        {BOOL, {dlpack::kBool, 8}},
                                                        {INT16, {dlpack::kInt, 16}},
                                                        {INT8, {dlpack::kInt, 8}},
                                                        {UINT8, {dlpack::kUInt, 8}},
                                                        {UINT16, {dlpack::kUInt, 16}},
                                                        {UINT32, {dlpack::kUInt, 32}},
                                                        {UINT64, {dlpack::kUInt, 64}},
                                                        {COMPLEX64, {dlpack::kComplex, 64}},
                                                        {COMPLEX128, {dlpack::kComplex, 128}}};

// UNDEFINED if we have no such dtype.
DataType dtype_from_dlpack(dlpack::Type type) {
  const auto* found = std::ranges::find(kTypes, type, &std::pair<DataType, dlpack::Type>::second);
  return found != std::end(kTypes) ? found->first : UNDEFINED;
}

bool is_on_gpu(const dlpack::View& view) {
  return view.device.type == dlpack::kCuda || view.device.type == dlpack::kCudaManaged;
}

std::byte* first_of(const dlpack::View& view) {
  return static_cast<std::byte*>(view.data) + view.byte_offset;
}

}  // namespace

dlpack::Device dlpack_device_of(Place place) {
  const bool is_gpu = place.GetType() == AllocationType::GPU;
  return {is_gpu ? dlpack::kCuda : dlpack::kCpu, is_gpu ? place.GetDeviceId() : 0};
}

const char* obstacle_in(const dlpack::View& view) {
  if (view.device.type != dlpack::kCpu && view.device.type != dlpack::kCudaHost && !is_on_gpu(view))
    return "is neither in the CPU's memory nor on a CUDA device; move it";
  if (dtype_from_dlpack(view.type) == UNDEFINED)
    return "has a dtype that opwright does not have; cast it";
  if (view.ndim < 0 || view.ndim > OW_MAX_RANK) return "has more than 64 dimensions";
  if (std::find(view.shape, view.shape + view.ndim, 0) != view.shape + view.ndim) return nullptr;
  if (view.data == nullptr) return "has no memory";
  // A complex number need only be aligned as its parts are.
  const int alignment = view.type.bits / (view.type.code == dlpack::kComplex ? 16 : 8);
  const bool is_aligned = (reinterpret_cast<uintptr_t>(first_of(view)) & (alignment - 1)) == 0;
  return is_aligned ? nullptr : "is not aligned to its elements; pass a copy";
}

ForeignMemory memory_of(const dlpack::View& view) {
  return {.data = first_of(view),
          .shape = {view.shape, view.ndim},
          .strides = view.strides,
          .dtype = dtype_from_dlpack(view.type),
          .place = is_on_gpu(view) ? Place(GPUPlace(view.device.index)) : CPUPlace()};
}

template <typename Exported>
Exported* to_dlpack(Tensor tensor) {
  static_assert(sizeof(Exported) <= kSmallBlockBytes);
  const OwTensor& header = tensor.header();
  const auto* type =
      std::ranges::find(kTypes, tensor.dtype(), &std::pair<DataType, dlpack::Type>::first);
  auto* exported = new (allocate_small_block()) Exported{};
  exported->view = {.data = header.data,
                    .device = dlpack_device_of(tensor.place()),
                    .ndim = header.ndim,
                    .type = type->second,
                    .shape = header.shape,
                    .strides = header.strides,
                    .byte_offset = 0};
  if constexpr (std::is_same_v<Exported, dlpack::Managed>)
    exported->flags = (header.flags & OW_TENSOR_READ_ONLY) != 0 ? dlpack::kReadOnly : 0;
  exported->context = tensor.release();
  exported->deleter = [](Exported* self) {
    release_tensor(static_cast<OwTensor*>(self->context));
    free_small_block(self);
  };
  return exported;
}

template dlpack::Managed* to_dlpack(Tensor);
template dlpack::Unversioned* to_dlpack(Tensor);

}  // namespace opwright::sdk
