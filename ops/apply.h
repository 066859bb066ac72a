// Runs a built-in functor on the simd backend, and registers it as an op.
#pragma once

#include <opwright/elementwise.h>
#include <opwright/promotion.h>

#include "ops/builtin.h"
#include "ops/functors/functor.h"
#include "ops/gradients.h"
#include "ops/rules.h"

namespace opwright::ops {

template <typename T, bool IgnoresSign>
struct LoopTypeOf {
  using type = compute_t<T>;
};
template <typename T>
struct LoopTypeOf<T, true> {
  using type = typename std::conditional_t<is_integer(dtype_of<T>), std::make_unsigned<T>,
                                           std::common_type<compute_t<T>>>::type;
};

template <typename T, typename F, typename... Tensors>
Tensor apply_as(const F& functor, DataType dtype, DataType result, const Tensors&... operands) {
  using Out = decltype(functor((static_cast<void>(operands), T{})...));
  return elementwise_as<Out, std::conditional_t<true, T, Tensors>...>(
      functor, result, Operand{operands, cast_target(F::kRule, operands, dtype)}...);
}

template <typename F, typename... Tensors>
Tensor apply(const F& functor, const Tensors&... operands) {
  const DataType dtype = operand_dtype(F::kRule, {&operands...});
  return OW_DISPATCH_ALL_TYPES(dtype, "the op", [&]() -> Tensor {
    if constexpr ((kind_of(dtype_of<data_t>) & F::kRule.takes) != 0) {
      using T = typename LoopTypeOf<data_t, F::kIgnoresSign>::type;
      return apply_as<T>(functor, dtype, result_dtype(F::kRule, dtype), operands...);
    } else {
      __builtin_unreachable();
    }
  });
}

template <typename F, typename... Attrs>
Tensor unary(const Tensor& x, Attrs... attrs) {
  return apply(F(attrs...), x);
}

template <typename F>
Tensor binary(const Tensor& x, const Tensor& y) {
  return apply(F(), x, y);
}

// For inputs that all have dimensions.
template <typename F, typename... DTypes>
DataType infer_dtype(DTypes... dtypes) {
  DataType promoted = DataType::UNDEFINED;
  ((promoted = promote_types(promoted, dtypes)), ...);
  return result_dtype(F::kRule, operand_dtype(F::kRule, promoted));
}

template <int Which, typename F, typename... Tensors>
Tensor apply_derivative(const F& functor, const Tensor& out_grad, const Tensors&... operands) {
  const GradientPlan plan = plan_gradient(out_grad, {&operands...}, Which);
  const Derivative<F, Which> derivative{functor};
  return plan.finish(
      plan.dtype == DataType::FLOAT64
          ? apply_as<double>(derivative, plan.dtype, plan.result, out_grad, operands...)
          : apply_as<float>(derivative, plan.dtype, plan.result, out_grad, operands...));
}

template <typename F, typename... Attrs>
Tensor unary_grad(const Tensor& x, const Tensor& out_grad, Attrs... attrs) {
  return apply_derivative<0>(F(attrs...), out_grad, x);
}

template <typename F>
std::pair<Tensor, Tensor> binary_grad(const Tensor& x, const Tensor& y, const Tensor& out_grad) {
  return {apply_derivative<0>(F(), out_grad, x, y), apply_derivative<1>(F(), out_grad, x, y)};
}

}  // namespace opwright::ops

#define OW_ELEMENTWISE(name, doc)                                                           \
  OW_BUILTIN_OF_ORDER(#name, 0).Doc(doc).Elementwise().AcceptNumbers().AnyDevice().Outputs( \
      {"Ou"                                                                                 \
       "t"})
#define OW_UNARY_WITHOUT_KERNEL(name, F, doc) \
  OW_ELEMENTWISE(name, doc).Inputs({"X"}).SetInferDtypeFn(OW_INFER_DTYPE(infer_dtype<F, DataType>))
#define OW_UNARY(name, F, doc) \
  OW_UNARY_WITHOUT_KERNEL(name, F, doc).SetKernelFn(OW_KERNEL(unary<F>))
#define OW_BINARY_WITHOUT_KERNEL(name, F, doc) \
  OW_ELEMENTWISE(name, doc)                    \
      .Inputs({"X", "Y"})                      \
      .SetInferDtypeFn(OW_INFER_DTYPE(infer_dtype<F, DataType, DataType>))
#define OW_BINARY(name, F, doc) \
  OW_BINARY_WITHOUT_KERNEL(name, F, doc).SetKernelFn(OW_KERNEL(binary<F>))

#define OW_UNARY_GRAD(name) \
  OW_BUILTIN_GRAD(name).AnyDevice().Inputs({"X", Grad("Out")}).Outputs({Grad("X")})
#define OW_BINARY_GRAD(name)           \
  OW_BUILTIN_GRAD(name)                \
      .AcceptNumbers()                 \
      .AnyDevice()                     \
      .Inputs({"X", "Y", Grad("Out")}) \
      .Outputs({Grad("X"), Grad("Y")})

#define OW_DIFFERENTIABLE_UNARY(name, F, doc)                \
  OW_UNARY_GRAD(name).SetKernelFn(OW_KERNEL(unary_grad<F>)); \
  OW_UNARY(name, F, doc)
#define OW_DIFFERENTIABLE_BINARY(name, F, doc)                 \
  OW_BINARY_GRAD(name).SetKernelFn(OW_KERNEL(binary_grad<F>)); \
  OW_BINARY(name, F, doc)
