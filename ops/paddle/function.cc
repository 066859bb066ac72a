#include "ops/paddle/function.h"

#include <string>

namespace opwright::paddle_api {

OpBuilder define(const char* name, const OwFunction* kernel) {
  // By OwType.
  constexpr const char* kAttrTypes[] = {"",         "",       "bool",    "int",
                                        "int64_t",  "float",  "double",  "std::string",
                                        "DataType", "Scalar", "IntArray"};
  OpBuilder op(name, 0, __FILE__, __LINE__);
  for (uint32_t i = 0; i < kernel->num_parameters; ++i) {
    const uint32_t type = kernel->parameter_types[i];
    const std::string label = "argument_" + std::to_string(i + 1);
    if ((type & OW_TYPE_ELEMENT_MASK) != OW_TYPE_TENSOR) {
      op.Attrs({label + ": " + kAttrTypes[type]});
    } else if ((type & OW_TYPE_LIST) != 0) {
      op.Inputs({Vec(label)});
    } else {
      op.Inputs({(type & OW_TYPE_OPTIONAL) != 0 ? Optional(label) : Name(label)});
    }
  }
  return op.Outputs({kernel->result_type == OW_TYPE_TENSOR ? Name("Out") : Vec("Out")})
      .AcceptStrided()
      .KeepsNoTensors()
      .SetKernelFn(kernel);
}

Tensor with_axes_merged(const Tensor& x, int begin, int end) {
  Shape shape = Dims(x.dims().data(), begin);
  shape.push_back(count_of(x.dims(), begin, end));
  for (int axis = end; axis < x.ndim(); ++axis) shape.push_back(x.dim(axis));
  return reshaped(x, shape);
}

}  // namespace opwright::paddle_api
