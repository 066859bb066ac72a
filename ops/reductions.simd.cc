// Reductions. Floating-point ones accumulate in double precision.
#include <opwright/reduce.h>

#include "ops/builtin.h"
#include "ops/functors/folds.h"
#include "ops/gradients.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"

namespace opwright::ops {
namespace {

using AxisList = optional<IntArray>;

// `states` divided by `divisor`, as `dtype`.
Tensor divided(const Tensor& states, double divisor, DataType dtype) {
  const Operand operand{states, states.dtype()};
  return is_complex(states.dtype())
             ? elementwise_as<complex128, complex128>(DivideBy{divisor}, dtype, operand)
             : elementwise_as<double, double>(DivideBy{divisor}, dtype, operand);
}

template <typename Reducer>
Tensor accumulate(const Tensor& x, const Axes& axes, bool keepdims) {
  if (is_complex(x.dtype())) return reduce<complex128>(Reducer(), x, axes, keepdims);
  if (is_floating(x.dtype())) return reduce<double>(Reducer(), x, axes, keepdims);
  return reduce<int64_t>(Reducer(), x, axes, keepdims);
}

template <typename Reducer, reference::Fold Plain>
Tensor total_kernel(const Tensor& input, const AxisList& axis, bool keepdims,
                    const optional<DataType>& given) {
  const DataType dtype = total_dtype(input.dtype(), given);
  const Tensor x = given ? as_dtype(input, dtype) : input;
  if (use_reference())
    return reference::reduce(Plain, x, Axes(axis).mask(x.dims()), keepdims, dtype);
  if (dtype == DataType::BOOL)
    return std::is_same_v<Reducer, Add> ? any(x, axis, keepdims) : all(x, axis, keepdims);
  return as_dtype(accumulate<Reducer>(x, axis, keepdims), dtype);
}

Tensor mean_kernel(const Tensor& x, const AxisList& axis, bool keepdims) {
  const uint64_t mask = Axes(axis).mask(x.dims());
  const DataType dtype = floating_dtype(x.dtype());
  if (use_reference()) return reference::reduce(reference::Fold::kMean, x, mask, keepdims, dtype);
  const Tensor sums = is_complex(dtype) ? reduce<complex128>(Add(), x, axis, keepdims)
                                        : reduce<double>(Add(), x, axis, keepdims);
  return divided(sums, static_cast<double>(reduced_count(x.dims(), mask)), dtype);
}

// Two passes, since a sum of squares would cancel.
Tensor var_kernel(const Tensor& x, const AxisList& axis, bool keepdims, double correction) {
  const uint64_t mask = Axes(axis).mask(x.dims());
  const auto count = static_cast<double>(reduced_count(x.dims(), mask));
  const double divisor = count > correction ? count - correction : 0;
  const DataType dtype = real_dtype(floating_dtype(x.dtype()));
  if (use_reference()) return reference::variance(x, mask, keepdims, divisor, dtype);
  const auto squares = [&](auto zero) {
    using T = decltype(zero);
    const Tensor means = divided(reduce<T>(Add(), x, axis, true), count, dtype_of<T>);
    return map_reduce<double, T>(Add(), SquaredDistance(), axis, keepdims, x, means);
  };
  return divided(is_complex(x.dtype()) ? squares(complex128()) : squares(0.0), divisor, dtype);
}

template <typename Reducer>
Tensor extremes(const Tensor& x, const Axes& axes, bool keepdims) {
  if (x.dtype() == DataType::BOOL)
    return reduce<bool>(Truth<Reducer::kLargest>(), x, axes, keepdims);
  return OW_DISPATCH_REAL_TYPES(
      x.dtype(), "the op", [&] { return reduce<compute_t<data_t>>(Reducer(), x, axes, keepdims); });
}

template <typename Reducer, reference::Fold Plain>
Tensor extreme_kernel(const Tensor& x, const AxisList& axis, bool keepdims) {
  require_kind(x, "x", kOrdered);
  const uint64_t mask = Axes(axis).mask(x.dims());
  OW_CHECK_VALUE(reduced_count(x.dims(), mask) > 0, "shape ", x.dims(),
                 " has no elements along the axes to reduce");
  if (use_reference()) return reference::reduce(Plain, x, mask, keepdims, x.dtype());
  return as_dtype(extremes<Reducer>(x, axis, keepdims), x.dtype());
}

// One element can decide a result, so the start of each line is tried first. Each try is so much
// longer than the one before that the failed ones cost little. A GPU would have to wait for each.
template <bool Any>
Tensor truths(const Tensor& x, const Axes& axes, bool keepdims) {
  constexpr int64_t kGrowth = 32;
  const uint64_t mask = axes.mask(x.dims());
  int axis = -1;
  for (int i = 0; i < x.ndim(); ++i) {
    if ((mask >> i & 1) != 0 && (axis < 0 || x.dims()[i] > x.dims()[axis])) axis = i;
  }
  const int64_t length = x.is_cpu() && axis >= 0 ? x.dims()[axis] : 0;
  for (int64_t tried = kGrowth; tried <= length / kGrowth; tried *= kGrowth) {
    Tensor found = reduce<bool>(Truth<Any>(), narrowed(x, axis, 0, tried), axes, keepdims);
    if (__builtin_memchr(found.data(), Any ? 0 : 1, found.numel()) == nullptr) return found;
  }
  return reduce<bool>(Truth<Any>(), x, axes, keepdims);
}

template <bool Any>
Tensor truth_kernel(const Tensor& x, const AxisList& axis, bool keepdims) {
  if (!use_reference()) return truths<Any>(x, axis, keepdims);
  return reference::reduce(Any ? reference::Fold::kSum : reference::Fold::kProduct,
                           as_dtype(x, DataType::BOOL), Axes(axis).mask(x.dims()), keepdims,
                           DataType::BOOL);
}

Tensor logsumexp_kernel(const Tensor& x, const AxisList& axis, bool keepdims) {
  require_kind(x, "x", kOrdered);
  const uint64_t mask = Axes(axis).mask(x.dims());
  const DataType dtype = floating_dtype(x.dtype());
  if (use_reference())
    return reference::reduce(reference::Fold::kLogSumExp, x, mask, keepdims, dtype);
  const auto compute = [&](auto zero) {
    using T = decltype(zero);
    const Tensor peaks = reduce<T>(Maximum(), x, axis, true);
    const Tensor sums = map_reduce<double, T>(Add(), ExpBelowPeak(), axis, true, x, peaks);
    return elementwise_as<double, double, double>(LogAbovePeak(), dtype, {sums, DataType::FLOAT64},
                                                  {peaks, DataType::FLOAT64});
  };
  const Tensor kept = dtype == DataType::FLOAT64 ? compute(0.0) : compute(0.0F);
  return kept.view(reduced_shape(x.dims(), mask, keepdims));
}

template <bool IsMean>
Tensor spread_grad(const Tensor& x, const Tensor& out_grad, const AxisList& axis, bool keepdims) {
  const uint64_t mask = Axes(axis).mask(x.dims());
  check_out_grad(out_grad, reduced_shape(x.dims(), mask, keepdims));
  Tensor share = reshaped(out_grad, reduced_shape(x.dims(), mask, true));
  if (IsMean)
    share = divide(as_dtype(share, working_dtype(share.dtype())), reduced_count(x.dims(), mask));
  return cast(expanded(share, x.dims()), is_inexact(x.dtype()) ? x.dtype() : out_grad.dtype());
}

}  // namespace

#define OW_AXIS_ATTRS "axis: optional<IntArray>", "keepdims: bool = false"
#define OW_REDUCTION(name, doc) \
  OW_BUILTIN(name, doc).AnyDevice().Inputs({"X"}).Outputs({"Out"}).Attrs({OW_AXIS_ATTRS})
#define OW_REDUCTION_GRAD(name)   \
  OW_BUILTIN_GRAD(name)           \
      .AnyDevice()                \
      .Inputs({"X", Grad("Out")}) \
      .Outputs({Grad("X")})       \
      .Attrs({OW_AXIS_ATTRS})

OW_REDUCTION(sum, "The sum. Bools and integers give int64, or uint64 if that is their dtype.")
    .Attrs({"dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(total_kernel<Add, reference::Fold::kSum>));
OW_REDUCTION_GRAD(sum).SetKernelFn(OW_KERNEL(spread_grad<false>));
OW_REDUCTION(prod, "The product, in the dtype that sum gives.")
    .Attrs({"dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(total_kernel<Multiply, reference::Fold::kProduct>));
OW_REDUCTION(mean, "The mean. That of no elements is NaN.").SetKernelFn(OW_KERNEL(mean_kernel));
OW_REDUCTION_GRAD(mean).SetKernelFn(OW_KERNEL(spread_grad<true>));
OW_REDUCTION(var,
             "The variance: squared distances from the mean, over their count less `correction`.")
    .Attrs({"correction: double = 0"})
    .SetKernelFn(OW_KERNEL(var_kernel));
OW_REDUCTION(max, "The largest element, or NaN if there is one.")
    .SetKernelFn(OW_KERNEL(extreme_kernel<Maximum, reference::Fold::kMax>));
OW_REDUCTION(min, "The smallest element, or NaN if there is one.")
    .SetKernelFn(OW_KERNEL(extreme_kernel<Minimum, reference::Fold::kMin>));
OW_REDUCTION(any, "Whether some element is not 0.").SetKernelFn(OW_KERNEL(truth_kernel<true>));
OW_REDUCTION(all, "Whether no element is 0.").SetKernelFn(OW_KERNEL(truth_kernel<false>));
OW_REDUCTION(logsumexp, "log(sum(exp(x))), without overflow.")
    .SetKernelFn(OW_KERNEL(logsumexp_kernel));

}  // namespace opwright::ops
