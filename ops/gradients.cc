#include "ops/gradients.h"

#include <opwright/promotion.h>

#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/rules.h"

namespace opwright::ops {

void check_out_grad(const Tensor& out_grad, Dims output_shape) {
  require_kind(out_grad, "out_grad", kFloats | kComplexes);
  OW_CHECK_VALUE(out_grad.dims() == output_shape, "input 'out_grad' has shape ", out_grad.dims(),
                 ", but the output has ", output_shape);
}

Tensor gradient_for(const Tensor& input, const Tensor& gradient, DataType otherwise) {
  std::vector<int64_t> axes;
  const int added = gradient.ndim() - input.ndim();
  for (int axis = 0; axis < gradient.ndim(); ++axis) {
    if (axis < added || input.dim(axis - added) != gradient.dim(axis)) axes.push_back(axis);
  }
  const Tensor summed = axes.empty() ? gradient : reshaped(sum(gradient, axes), input.dims());
  const DataType dtype = is_inexact(input.dtype()) ? input.dtype() : otherwise;
  return dtype == DataType::UNDEFINED ? summed : as_dtype(summed, dtype);
}

Tensor own_gradient_for(const Tensor& input, const Tensor& gradient) {
  const Tensor result = gradient_for(input, gradient);
  return result.data() == gradient.data() ? result.clone() : result;
}

GradientPlan plan_gradient(const Tensor& out_grad, std::initializer_list<const Tensor*> operands,
                           int which) {
  const Tensor& x = **operands.begin();
  const Tensor& y = **(operands.end() - 1);
  require_kind(x, "x", kOrdered);
  require_kind(y, "y", kOrdered);
  require_kind(out_grad, "out_grad", kFloats);
  check_out_grad(out_grad, broadcast_shapes({x.dims(), y.dims()}));
  const DataType dtype = result_type(out_grad, x, y);
  const Tensor& operand = which == 0 ? x : y;
  return {operand, dtype, operand.numel() == out_grad.numel() ? dtype : working_dtype(dtype)};
}

}  // namespace opwright::ops
