// Ops of one operand.
#include "ops/functors/unary.h"

#include "ops/apply.h"
#include "ops/functors/activations.h"

namespace opwright::ops {
namespace {

Tensor gelu_kernel(const Tensor& x, bool approximate) {
  return approximate ? unary<TanhGelu>(x) : unary<Gelu>(x);
}

Tensor gelu_grad(const Tensor& x, const Tensor& out_grad, bool approximate) {
  return approximate ? unary_grad<TanhGelu>(x, out_grad) : unary_grad<Gelu>(x, out_grad);
}

Tensor scale_kernel(const Tensor& x, Scalar factor, Scalar bias, bool bias_after_scale) {
  Scale::check(x.dtype(), factor, bias);
  return unary<Scale>(x, factor, bias, bias_after_scale);
}

struct Part {
  static constexpr Rule kRule{kAnything, Operands::kPromoted, Gives::kRealPart};
};

template <int Index>
Tensor part_kernel(const Tensor& x) {
  const DataType dtype = result_type(x);  // narrower than its own for a plain number
  if (!is_complex(dtype)) return Index == 0 ? as_dtype(x, dtype) : zeros_like(x, dtype);
  Shape strides = x.strides();
  for (int axis = 0; axis < x.ndim(); ++axis) strides[axis] *= 2;
  return as_dtype(x, dtype).reinterpret(real_dtype(dtype), x.dims(), strides, Index);
}

DataType cast_dtype(DataType /*x*/, DataType dtype) { return dtype; }

// These ops are linear, so their gradients are built-ins too, for complex numbers as well.
Tensor same_grad(const Tensor& x, const Tensor& out_grad) {
  check_out_grad(out_grad, x.dims());
  return own_gradient_for(x, out_grad);
}

Tensor conj_grad(const Tensor& x, const Tensor& out_grad) { return conj(same_grad(x, out_grad)); }

Tensor imag_grad(const Tensor& x, const Tensor& out_grad) {
  if (!is_complex(x.dtype())) return zeros_like(same_grad(x, out_grad));
  complex64 unit(0, 1);
  return multiply(same_grad(x, out_grad), from_blob(&unit, {}, DataType::COMPLEX64));
}

}  // namespace

OW_DIFFERENTIABLE_UNARY(abs, Abs, "The magnitude. The lowest signed integer stays as it is.");
OW_DIFFERENTIABLE_UNARY(negative, Negative, "-x.");
OW_DIFFERENTIABLE_UNARY(sign, Sign, "-1, 0 or 1, or NaN; x / abs(x) for a complex number.");
OW_DIFFERENTIABLE_UNARY(square, Square, "x * x.");
OW_DIFFERENTIABLE_UNARY(sqrt, Sqrt, "The square root.");
OW_DIFFERENTIABLE_UNARY(rsqrt, Rsqrt, "1 / sqrt(x).");
OW_DIFFERENTIABLE_UNARY(reciprocal, Reciprocal, "1 / x.");
OW_DIFFERENTIABLE_UNARY(exp, Exp, "e to the power x.");
OW_DIFFERENTIABLE_UNARY(expm1, Expm1, "exp(x) - 1, accurate near 0.");
OW_DIFFERENTIABLE_UNARY(log, Log, "The natural logarithm.");
OW_DIFFERENTIABLE_UNARY(log1p, Log1p, "log(1 + x), accurate near 0.");
OW_DIFFERENTIABLE_UNARY(log2, Log2, "The logarithm to base 2.");
OW_DIFFERENTIABLE_UNARY(sin, Sin, "The sine of radians.");
OW_DIFFERENTIABLE_UNARY(cos, Cos, "The cosine of radians.");
OW_DIFFERENTIABLE_UNARY(tanh, Tanh, "The hyperbolic tangent.");
OW_DIFFERENTIABLE_UNARY(erf, Erf, "The error function.");
OW_DIFFERENTIABLE_UNARY(floor, Floor, "Rounds down.");
OW_DIFFERENTIABLE_UNARY(ceil, Ceil, "Rounds up.");
OW_DIFFERENTIABLE_UNARY(round, Round, "Rounds to the nearest integer, and halves to the even one.");
OW_DIFFERENTIABLE_UNARY(relu, Relu, "0 where x < 0, else x. NaN stays NaN.");
OW_DIFFERENTIABLE_UNARY(sigmoid, Sigmoid, "1 / (1 + exp(-x)).");
OW_DIFFERENTIABLE_UNARY(silu, Silu, "x * sigmoid(x).");

OW_UNARY(isnan, IsNan, "Whether x, or either part of it, is NaN.");
OW_UNARY(isinf, IsInf, "Whether x, or either part of it, is infinite.");
OW_UNARY(isfinite, IsFinite, "Whether x is neither NaN nor infinite.");
OW_UNARY(logical_not, LogicalNot, "Whether x is 0.");
OW_UNARY(bitwise_invert, BitwiseInvert, "Flips each bit.").Alias("bitwise_not");

OW_UNARY(conj, Conj, "The complex conjugate.");
OW_UNARY_GRAD(conj).SetKernelFn(OW_KERNEL(conj_grad));
OW_UNARY_WITHOUT_KERNEL(real, Part, "A view of the real part.")
    .SetKernelFn(OW_KERNEL(part_kernel<0>));
OW_UNARY_GRAD(real).SetKernelFn(OW_KERNEL(same_grad));
OW_UNARY_WITHOUT_KERNEL(imag, Part, "A view of the imaginary part, or zeros for a real array.")
    .SetKernelFn(OW_KERNEL(part_kernel<1>));
OW_UNARY_GRAD(imag).SetKernelFn(OW_KERNEL(imag_grad));

OW_UNARY_WITHOUT_KERNEL(leaky_relu, LeakyRelu, "x where x > 0, else x * negative_slope.")
    .Attrs({"negative_slope: double = 0.01"})
    .SetKernelFn(OW_KERNEL(unary<LeakyRelu, double>));
OW_UNARY_GRAD(leaky_relu)
    .Attrs({"negative_slope: double"})
    .SetKernelFn(OW_KERNEL(unary_grad<LeakyRelu, double>));

OW_UNARY_WITHOUT_KERNEL(gelu, Gelu, "x times the normal distribution function, or its tanh form.")
    .Attrs({"approximate: bool = false"})
    .SetKernelFn(OW_KERNEL(gelu_kernel));
OW_UNARY_GRAD(gelu).Attrs({"approximate: bool"}).SetKernelFn(OW_KERNEL(gelu_grad));

OW_UNARY_WITHOUT_KERNEL(scale, Scale, "x * scale + bias, or (x + bias) * scale, in the dtype of x.")
    .Attrs({"scale: Scalar = 1", "bias: Scalar = 0", "bias_after_scale: bool = true"})
    .SetKernelFn(OW_KERNEL(scale_kernel));
OW_UNARY_GRAD(scale)
    .Attrs({"scale: Scalar", "bias: Scalar", "bias_after_scale: bool"})
    .SetKernelFn(OW_KERNEL(unary_grad<Scale, Scalar, Scalar, bool>));

OW_ELEMENTWISE(cast,
               "A copy in another dtype. A real becomes an integer by truncation, and saturates.")
    .Alias("astype")
    .Inputs({"X"})
    .Attrs({"dtype: DataType"})
    .SetKernelFn(OW_KERNEL(copy_as))
    .SetInferDtypeFn(OW_INFER_DTYPE(cast_dtype));
OW_UNARY_GRAD(cast).SetKernelFn(OW_KERNEL(same_grad));

}  // namespace opwright::ops
