// Ops that pick each element from one of their operands.
#include "ops/apply.h"
#include "ops/bits.h"
#include "ops/functors/logic.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"

namespace opwright::ops {
namespace {

Tensor where_kernel(const Tensor& condition, const Tensor& x, const Tensor& y) {
  require_kind(condition, "condition", kOrdered);
  const DataType dtype = result_type(x, y);
  if (use_reference()) return reference::where(condition, x, y, dtype);
  return with_bits_of(dtype, [&](auto bits) {
    using T = decltype(bits);
    return elementwise_as<T, bool, T, T>(Where(), dtype, {condition, DataType::BOOL}, {x, dtype},
                                         {y, dtype});
  });
}

DataType where_dtype(DataType /*condition*/, DataType x, DataType y) { return promote_types(x, y); }

std::pair<Tensor, Tensor> where_grad(const Tensor& condition, const Tensor& x, const Tensor& y,
                                     const Tensor& out_grad) {
  check_out_grad(out_grad, broadcast_shapes({condition.dims(), x.dims(), y.dims()}));
  return {gradient_for(x, where(condition, out_grad, 0)),
          gradient_for(y, where(condition, 0, out_grad))};
}

Tensor clip_kernel(const Tensor& x, const optional<Tensor>& low, const optional<Tensor>& high) {
  require_kind(x, "x", kOrdered);
  if (low) require_kind(*low, "min", kOrdered);
  if (high) require_kind(*high, "max", kOrdered);
  if (!low || !high) return low ? maximum(x, *low) : high ? minimum(x, *high) : x.clone();
  if (!use_reference()) return apply(Clip(), x, *low, *high);
  const DataType dtype = result_type(x, *low, *high);
  return minimum(maximum(as_dtype(x, dtype), as_dtype(*low, dtype)), as_dtype(*high, dtype));
}

DataType clip_dtype(DataType x, const optional<DataType>& low, const optional<DataType>& high) {
  return promote_types(promote_types(x, low.get_value_or(x)), high.get_value_or(x));
}

// As in PyTorch, x gets the gradient where it lies on a bound.
std::vector<Tensor> clip_grad(const Tensor& x, const optional<Tensor>& low,
                              const optional<Tensor>& high, const Tensor& out_grad) {
  check_out_grad(out_grad, broadcast_shapes({x.dims(), low.get_value_or(x).dims(),
                                             high.get_value_or(x).dims()}));
  const Tensor yes = full({}, true, DataType::BOOL);
  const Tensor inside =
      logical_and(low ? greater_equal(x, *low) : yes, high ? less_equal(x, *high) : yes);
  const Tensor crossed = low && high ? greater(*low, *high) : logical_not(yes);
  const auto share = [&](const Tensor& input, const Tensor& chosen) {
    return gradient_for(input, where(chosen, out_grad, 0));
  };
  return {share(x, inside),
          low ? share(*low, logical_and(less(x, *low), logical_not(crossed))) : Tensor(),
          high ? share(*high, logical_or(greater(x, *high), crossed)) : Tensor()};
}

}  // namespace

OW_ELEMENTWISE(where, "x where the condition is not 0, else y.")
    .Alias("select")
    .Inputs({"Condition", "X", "Y"})
    .SetKernelFn(OW_KERNEL(where_kernel))
    .SetInferDtypeFn(OW_INFER_DTYPE(where_dtype));
OW_BUILTIN_GRAD(where)
    .AnyDevice()
    .AcceptNumbers()
    .Inputs({"Condition", "X", "Y", Grad("Out")})
    .Outputs({Grad("X"), Grad("Y")})
    .SetKernelFn(OW_KERNEL(where_grad));

OW_ELEMENTWISE(clip, "minimum(maximum(x, min), max). Either bound may be left out.")
    .Inputs({"X", Optional("Min"), Optional("Max")})
    .SetKernelFn(OW_KERNEL(clip_kernel))
    .SetInferDtypeFn(OW_INFER_DTYPE(clip_dtype));
OW_BUILTIN_GRAD(clip)
    .AnyDevice()
    .AcceptNumbers()
    .Inputs({"X", Optional("Min"), Optional("Max"), Grad("Out")})
    .Outputs({Grad("X"), Grad(Optional("Min")), Grad(Optional("Max"))})
    .SetKernelFn(OW_KERNEL(clip_grad));

}  // namespace opwright::ops
