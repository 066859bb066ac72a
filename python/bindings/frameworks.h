// The arrays of PyTorch, Paddle, JAX and others as tensors and back, through DLPack.
#pragma once

#include <optional>
#include <vector>

#include "python/bindings/arrays.h"
#include "python/bindings/pytorch_shortcut.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/exchange/dlpack_abi.h"

namespace opwright::python {

// A function that gives `usual`, unless a call needs the framework's adapter.
struct Guard {
  py::object function;
  py::object usual;
};

// What the call path needs of an adapter in `opwright._frameworks`, which explains each part.
struct Framework {
  py::object adapter;
  std::string name;
  const dlpack::ExchangeApi* exchange = nullptr;  // of the type of its results, if that has one
  bool is_own = false;                            // its arrays are opwright.Tensor
  bool lends = false;
  py::object allocate;
  py::object grad_flag;
  py::object usual_grad_flag;
  py::object is_grad_enabled;
  std::vector<Guard> call_guards;
  std::vector<Guard> array_guards;
  std::vector<Guard> history_guards;
  std::vector<Guard> complex_guards;
  std::optional<PyTorchShortcut> shortcut = std::nullopt;

  bool allows_direct_call() const;
};

struct ArrayType {
  const Framework* framework;
  const dlpack::ExchangeApi* exchange;
  bool is_direct;  // whether a call may do without the adapter
};

// Null if it is NumPy's, or no array at all. Python is asked once for each type.
const ArrayType* array_type_of(py::handle object);
// The last that it found. The GIL guards this.
extern std::pair<PyTypeObject*, const ArrayType*> latest_array_type;

// The tensor keeps the array alive. It throws if the array cannot be exported, and knows nothing of
// gradients or of lazy negation.
Tensor tensor_from_framework(py::handle array, const ArrayType& type, const Subject& subject);
// Undefined wherever that would throw, or the adapter must see the array.
Tensor try_tensor_from_framework(py::handle array, const ArrayType& type);
// For reading the values of any array of a framework. The tensor is on the CPU.
Tensor values_of_framework_array(py::handle array, const ArrayType& type, const Subject& subject);

inline const sdk::BorrowedStorage* borrowed_storage_of(const Tensor& tensor) {
  const sdk::Storage* const storage = sdk::storage_of(tensor);
  return storage->destroy == sdk::destroy_borrowed
             ? static_cast<const sdk::BorrowedStorage*>(storage)
             : nullptr;
}

// The array owns its memory, which is dense; or, if `may_view`, is the framework's view of an
// input.
py::object framework_array_from(Tensor tensor, const Framework& framework, bool may_view);

}  // namespace opwright::python
