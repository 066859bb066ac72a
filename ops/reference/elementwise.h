// Turns a formula on wide numbers into the reference kernel of an elementwise op.
#pragma once

#include <array>
#include <tuple>

#include "ops/builtin.h"
#include "ops/gradients.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"
#include "ops/reference/values.h"
#include "ops/rules.h"

namespace opwright::ops::reference {

using Complex = std::complex<double>;

// Cast to `dtype`, and broadcast to `shape`.
template <typename T>
std::vector<T> read_operand(const Tensor& operand, DataType dtype, const Shape& shape) {
  return read<T>(expanded(as_dtype(operand, dtype), shape));
}

template <typename T>
using Widened = std::conditional_t<std::is_same_v<T, bool> || std::is_same_v<T, int>, Integer, T>;

template <typename T, typename Formula, size_t Arity>
Tensor evaluate(const Formula& formula, const std::array<std::vector<T>, Arity>& operands,
                const Shape& shape, DataType dtype) {
  const auto at = [&](size_t i) {
    return std::apply([&](const auto&... values) { return formula(values[i]...); }, operands);
  };
  std::vector<Widened<decltype(at(0))>> results(operands[0].size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = at(i);
  return make(shape, dtype, results);
}

// `formula` takes Integer, double or Complex, as far as the rule of the functor F admits them. Only
// that rule is taken from F.
template <typename F, typename Formula, typename... Tensors>
Tensor apply(const Formula& formula, const Tensors&... operands) {
  const DataType dtype = operand_dtype(F::kRule, {&operands...});
  const Shape shape = broadcast_shapes({operands.dims()...});
  return with_values_of<double>(dtype, [&](auto zero) -> Tensor {
    using T = decltype(zero);
    constexpr unsigned kKinds = std::is_class_v<T>          ? kComplexes
                                : std::is_same_v<T, double> ? kFloats
                                                            : kBools | kIntegers;
    if constexpr ((F::kRule.takes & kKinds) != 0) {
      return evaluate<T>(
          formula,
          std::array{read_operand<T>(operands, cast_target(F::kRule, operands, dtype), shape)...},
          shape, result_dtype(F::kRule, dtype));
    } else {
      __builtin_unreachable();
    }
  });
}

// `formula` takes the incoming gradient and then the operands, as Long.
template <typename F, typename Formula, typename... Tensors>
Tensor differentiate(const Formula& formula, int which, const Tensor& out_grad,
                     const Tensors&... operands) {
  const GradientPlan plan = plan_gradient(out_grad, {&operands...}, which);
  const auto values = [&](const Tensor& t) {
    return read_operand<Long>(t, cast_target(F::kRule, t, plan.dtype), out_grad.dims());
  };
  return plan.finish(evaluate<Long>(formula, std::array{values(out_grad), values(operands)...},
                                    out_grad.dims(), plan.result));
}

}  // namespace opwright::ops::reference

#define OW_REFERENCE_KERNEL(name, kernel) \
  OW_EXTEND_OP(name).SetKernelFn(OW_KERNEL(kernel), "cpu:reference")
#define OW_REFERENCE_GRAD_KERNEL(name, kernel) \
  OW_EXTEND_GRAD_OP(name).SetKernelFn(OW_KERNEL(kernel), "cpu:reference")
