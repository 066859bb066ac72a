// Checks a call's arguments against the schema, and lays tensors out as the kernel expects.
#pragma once

#include "sdk/core/schema.h"

namespace opwright::sdk {

// Throws if `count` arguments are too many.
void check_argument_count(const Schema& schema, size_t count);

// Gives every parameter a slot.
void pad_arguments(const Schema& schema, Values& arguments);

// Fills in defaults, and coerces the rest.
void check_attrs(const Schema& schema, Values& arguments);

// Returns an input that is on the device of the call, or null if there is none.
const OwTensor* check_inputs(const Schema& schema, Values& arguments);

// Whether the kernel can be given this tensor as it lies.
inline bool has_kernel_layout(const Schema& schema, const OwTensor& tensor) {
  const auto alignment = static_cast<uintptr_t>(size_of(DataType{tensor.dtype}) - 1) |
                         static_cast<uintptr_t>(schema.alignment - 1);
  return (schema.strided || (tensor.flags & OW_TENSOR_CONTIGUOUS) != 0) &&
         ((tensor.flags & OW_TENSOR_READ_ONLY) == 0 || !schema.paddle) &&
         (reinterpret_cast<uintptr_t>(tensor.data) & alignment) == 0;
}

// Throws unless each element of `tensor` can be written, once. `role` is "input" or "output".
void check_writable(const Tensor& tensor, const char* role, const Port& port);

}  // namespace opwright::sdk
