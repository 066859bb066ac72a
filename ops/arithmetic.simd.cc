// Ops of two operands that give a number.
#include "ops/functors/arithmetic.h"

#include "ops/apply.h"
#include "ops/functors/divisors.h"
#include "ops/layout.h"

namespace opwright::ops {
namespace {

template <bool NegatesY>
std::pair<Tensor, Tensor> sum_grad(const Tensor& x, const Tensor& y, const Tensor& out_grad) {
  check_out_grad(out_grad, broadcast_shapes({x.dims(), y.dims()}));
  return {own_gradient_for(x, out_grad),
          NegatesY ? negative(gradient_for(y, out_grad)) : own_gradient_for(y, out_grad)};
}

// Squares are the commonest power by far, and a product is exact and ten times as fast.
Tensor pow_kernel(const Tensor& x, const Tensor& y) {
  const bool squares = (y.header().flags & OW_TENSOR_NUMBER) != 0 && is_floating(x.dtype()) &&
                       (x.header().flags & OW_TENSOR_NUMBER) == 0 &&
                       (y.dtype() == DataType::INT64     ? *y.data<int64_t>() == 2
                        : y.dtype() == DataType::FLOAT64 ? *y.data<double>() == 2
                                                         : false);
  return squares ? square(x) : binary<Pow>(x, y);
}

}  // namespace

OW_BINARY(add, Add, "x + y.");
OW_BINARY_GRAD(add).SetKernelFn(OW_KERNEL(sum_grad<false>));
OW_BINARY(subtract, Subtract, "x - y.");
OW_BINARY_GRAD(subtract).SetKernelFn(OW_KERNEL(sum_grad<true>));
OW_BINARY_WITHOUT_KERNEL(pow, Pow, "x to the power y. An integer to a negative power is refused.")
    .SetKernelFn(OW_KERNEL(pow_kernel));
OW_BINARY_GRAD(pow).SetKernelFn(OW_KERNEL(binary_grad<Pow>));

OW_DIFFERENTIABLE_BINARY(multiply, Multiply, "x * y.");
OW_DIFFERENTIABLE_BINARY(divide, Divide, "x / y, in floating point.");
OW_DIFFERENTIABLE_BINARY(remainder, Remainder, "x % y, with the sign of y.");
OW_DIFFERENTIABLE_BINARY(maximum, Maximum, "The larger one, or NaN if either is.");
OW_DIFFERENTIABLE_BINARY(minimum, Minimum, "The smaller one, or NaN if either is.");
OW_DIFFERENTIABLE_BINARY(atan2, Atan2,
                         "The angle of the point whose height is x and whose width is y.");
OW_BINARY(floor_divide, FloorDivide, "x // y, rounded down.");
OW_BINARY(gcd, Gcd, "The greatest common divisor of the magnitudes.");
OW_BINARY(lcm, Lcm, "The least common multiple of the magnitudes. It wraps on overflow.");

}  // namespace opwright::ops
