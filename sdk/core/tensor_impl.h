// The runtime's side of a tensor: the only code that creates or changes an OwTensor.
#pragma once

#include <opwright/tensor.h>

#include "sdk/core/runtime.h"
#include "sdk/core/storage.h"

namespace opwright::sdk {

void retain_tensor(OwTensor* tensor) noexcept;
void release_tensor(OwTensor* tensor) noexcept;
// Another handle to the same header.
inline Tensor share(const OwTensor* tensor) noexcept {
  auto* handle = const_cast<OwTensor*>(tensor);
  if (handle != nullptr) retain_tensor(handle);
  return Tensor::adopt(handle);
}
// Whether anything else holds this header or its storage.
bool is_shared(const Tensor& tensor) noexcept;
// The handles to its header.
int count_holders(const Tensor& tensor) noexcept;
// See OwRuntime::serial.
uint64_t serial_of(OwTensor* tensor) noexcept;
// Null if the tensor has none.
Storage* storage_of(const Tensor& tensor) noexcept;

// Ends `tensor`, but not its storage.
StorageRef take_storage(Tensor tensor) noexcept;

// Dense, from the allocator of the current context.
Tensor allocate_tensor(Dims shape, DataType dtype, Place place);

struct ForeignMemory {
  void* data;
  Dims shape;
  const int64_t* strides = nullptr;  // in elements; null if dense
  DataType dtype;
  Place place = CPUPlace();
  bool read_only = false;
  void (*deleter)(void* owner) = nullptr;
  void* owner = nullptr;
  Storage* within = nullptr;  // in place of an owner: storage of ours that holds the elements
};
Tensor wrap_memory(const ForeignMemory& memory);
// If the tensor is over memory of `owner`, and nothing else holds it, passes its deleter's duty to
// the caller. Then only point_at() may use it.
bool disown(Tensor& tensor, const void* owner) noexcept;
// Makes it what wrap_memory() would give. False, with nothing done, unless both are dense and
// alike.
bool point_at(Tensor& disowned, const ForeignMemory& memory) noexcept;

// Null strides mean dense. Throws if the view would leave the storage.
Tensor view_of(const OwTensor* base, DataType dtype, int64_t offset, Dims shape,
               const int64_t* strides);
// A header of its own over the same elements.
Tensor alias_of(const Tensor& tensor);
// A 0-d tensor that stands for a plain number.
Tensor number_tensor(Scalar number);
Tensor number_tensor(complex128 number);

// See OwRuntime::redefine.
void redefine(OwTensor*& tensor, Dims shape, DataType dtype, Place place, bool allocate);

// The bytes that a tensor's elements span, relative to its first element.
struct Extent {
  int64_t low = 0;
  int64_t high = 0;
};
Extent extent_of(Dims shape, const int64_t* strides, DataType dtype);

}  // namespace opwright::sdk
