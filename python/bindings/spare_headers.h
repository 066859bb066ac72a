// A loop calls an op on arrays of one shape again and again. So the tensors over one call's inputs
// are kept, and pointed at the next call's, which costs half of what new ones would.
#pragma once

#include "python/bindings/gil.h"
#include "sdk/core/tensor_impl.h"

namespace opwright::python {

// The GIL guards this. The tensors in it hold no array.
class SpareHeaders {
 public:
  // As sdk::wrap_memory(), for memory whose owner is a Python object.
  Tensor wrap(const sdk::ForeignMemory& memory) {
    if (count_ == 0) return sdk::wrap_memory(memory);
    Tensor spare = Tensor::adopt(spares_[--count_]);
    return sdk::point_at(spare, memory) ? std::move(spare) : sdk::wrap_memory(memory);
  }

  // Takes the tensor if it lies over `array`, which the caller holds, and nothing else holds it.
  void keep(Tensor& tensor, PyObject* array) {
    if (count_ == kCapacity || !sdk::disown(tensor, array)) return;
    Py_DECREF(array);
    spares_[count_++] = tensor.release();
  }

 private:
  static constexpr int kCapacity = 8;

  OwTensor* spares_[kCapacity] = {};
  int count_ = 0;
};

inline constinit SpareHeaders spare_headers;

}  // namespace opwright::python
