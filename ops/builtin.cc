#include "ops/builtin.h"

#include "ops/reference/reference.h"

namespace opwright::ops {

Tensor copy_as(const Tensor& x, DataType dtype) {
  return use_reference() ? reference::cast(x, dtype) : x.cast(dtype);
}

Tensor as_dtype(const Tensor& x, DataType dtype) {
  return x.dtype() == dtype ? x : copy_as(x, dtype);
}

DataType working_dtype(DataType dtype) {
  if (use_reference() && is_complex(dtype)) return DataType::COMPLEX128;
  if (use_reference() && is_floating(dtype)) return DataType::FLOAT64;
  return is_half(dtype) ? DataType::FLOAT32 : dtype;
}

}  // namespace opwright::ops
