// opwright.Tensor: a tensor on any device, for callers with no framework, and for from_dlpack().
#pragma once

#include "python/bindings/arrays.h"
#include "sdk/core/gpu.h"
#include "sdk/exchange/dlpack.h"

namespace opwright::python {

struct TensorObject {
  Tensor tensor;
  sdk::Stream stream = nullptr;  // on which it is written
};

template <typename Exported>
constexpr const char* kCapsuleName =
    std::is_same_v<Exported, dlpack::Managed> ? "dltensor_versioned" : "dltensor";

// A consumer that takes the tensor renames the capsule.
template <typename Exported>
py::object capsule_of(Exported* exported) {
  return owned(PyCapsule_New(exported, kCapsuleName<Exported>, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kCapsuleName<Exported>) == 0) return;
    auto* unused = static_cast<Exported*>(PyCapsule_GetPointer(capsule, kCapsuleName<Exported>));
    if (unused->deleter != nullptr) unused->deleter(unused);
  }));
}

py::object tensor_object_from(Tensor tensor, sdk::Stream stream = nullptr);
// For a caller with no framework: a NumPy array, unless it is on a GPU.
inline py::object own_array_from(Tensor tensor) {
  return tensor.is_gpu() ? tensor_object_from(std::move(tensor)) : array_from(std::move(tensor));
}
// A header of its own, since a kernel may change the one that it is given.
Tensor tensor_in_object(py::handle object);

}  // namespace opwright::python
