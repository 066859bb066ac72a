// concat and stack.
#include <opwright/promotion.h>

#include "ops/builtin.h"
#include "ops/gradients.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"

namespace opwright::ops {
namespace {

void require_some(const std::vector<Tensor>& parts) {
  OW_CHECK_VALUE(!parts.empty(), "input 'x' is an empty list; there must be something to join");
}

Shape joined_shape(const std::vector<Tensor>& parts, int64_t given_axis) {
  require_some(parts);
  const int axis = parts[0].dims().normalize_axis(given_axis);
  int64_t total = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Dims shape = parts[i].dims();
    OW_CHECK_VALUE(
        shape.size() == parts[0].ndim() && with_size(parts[0].dims(), axis, shape[axis]) == shape,
        "x[", i, "] has shape ", shape, ", but x[0] has ", parts[0].dims(),
        "; they may differ only on axis ", given_axis);
    OW_CHECK_VALUE(!__builtin_add_overflow(total, shape[axis], &total),
                   "the result is too large for 64-bit sizes");
  }
  return with_size(parts[0].dims(), axis, total);
}

Tensor concat_kernel(const std::vector<Tensor>& parts, int64_t given_axis) {
  const Shape shape = joined_shape(parts, given_axis);
  const int axis = Dims(shape).normalize_axis(given_axis);
  Tensor out = empty(shape, result_type_of(parts.size(), [&](size_t i) { return &parts[i]; }),
                     parts[0].place());
  int64_t begin = 0;
  for (const Tensor& part : parts) {
    Tensor place = narrowed(out, axis, begin, part.dim(axis));
    if (use_reference()) {
      reference::assign(place, part);
    } else {
      place.copy_(part);
    }
    begin += part.dim(axis);
  }
  return out;
}

std::vector<Tensor> concat_grad(const std::vector<Tensor>& parts, const Tensor& out_grad,
                                int64_t given_axis) {
  check_out_grad(out_grad, joined_shape(parts, given_axis));
  const int axis = out_grad.dims().normalize_axis(given_axis);
  std::vector<Tensor> grads;
  int64_t begin = 0;
  for (const Tensor& part : parts) {
    grads.push_back(own_gradient_for(part, narrowed(out_grad, axis, begin, part.dim(axis))));
    begin += part.dim(axis);
  }
  return grads;
}

Tensor stack_kernel(const std::vector<Tensor>& parts, int64_t given_axis) {
  require_some(parts);
  Shape shape = parts[0].dims();
  shape.push_back(1);
  const int axis = Dims(shape).normalize_axis(given_axis);
  for (int i = shape.size() - 1; i > axis; --i) std::swap(shape[i], shape[i - 1]);
  std::vector<Tensor> layers;
  layers.reserve(parts.size());
  for (const Tensor& part : parts) {
    OW_CHECK_VALUE(part.dims() == parts[0].dims(), "x[", layers.size(), "] has shape ", part.dims(),
                   ", but x[0] has ", parts[0].dims());
    layers.push_back(reshaped(part, shape));
  }
  return concat_kernel(layers, axis);
}

}  // namespace

OW_BUILTIN(concat, "Joins a list of arrays along an axis that they have.")
    .AnyDevice()
    .Inputs({Vec("X")})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t = 0"})
    .SetKernelFn(OW_KERNEL(concat_kernel));
OW_BUILTIN_GRAD(concat)
    .AnyDevice()
    .Inputs({Vec("X"), Grad("Out")})
    .Outputs({Grad(Vec("X"))})
    .Attrs({"axis: int64_t"})
    .SetKernelFn(OW_KERNEL(concat_grad));
OW_BUILTIN(stack, "Joins a list of arrays of one shape along a new axis.")
    .AnyDevice()
    .Inputs({Vec("X")})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t = 0"})
    .SetKernelFn(OW_KERNEL(stack_kernel));

}  // namespace opwright::ops
