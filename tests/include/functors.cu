// Instantiates each built-in functor, and its derivatives, in device code.
#include <opwright/ops.h>
#include <opwright/reduce.h>

#include "ops/functors/activations.h"
#include "ops/functors/divisors.h"
#include "ops/functors/folds.h"
#include "ops/functors/logic.h"

namespace opwright::ops {

// Reading the functor from memory lets one without a default constructor take part.
template <typename F>
__device__ const F& functor(const void* memory) {
  return *static_cast<const F*>(memory);
}

template <typename T, typename... F>
__device__ void unary(T* x) {
  ((x[0] = static_cast<T>(functor<F>(x)(x[0]))), ...);
}

template <typename T, typename... F>
__device__ void binary(T* x) {
  ((x[0] = static_cast<T>(functor<F>(x)(x[0], x[1]))), ...);
}

template <typename T, typename... F>
__device__ void differentiable_unary(T* x) {
  unary<T, F...>(x);
  ((x[0] = functor<F>(x).grad(x[1], x[0])), ...);
}

template <typename T, typename... F>
__device__ void differentiable_binary(T* x) {
  binary<T, F...>(x);
  ((x[0] = functor<F>(x).grad_x(x[2], x[0], x[1]) + functor<F>(x).grad_y(x[2], x[0], x[1])), ...);
}

template <typename T>
__device__ void on_any_real(T* x) {
  unary<T, Negative, Sign, Abs, Square, Floor, Ceil, Round, Relu, Scale, Conj, IsNan, IsInf,
        IsFinite>(x);
  binary<T, Add, Subtract, Multiply, FloorDivide, Remainder, Pow, Maximum, Minimum, Equal, NotEqual,
         Less, LessEqual, Greater, GreaterEqual>(x);
  x[0] = Where()(x[3] != 0, Clip()(x[0], x[1], x[2]),
                 Add()(Maximum().identity<T>(), Add().identity<T>()));
}

template <typename T>
__global__ void on_floats(T* x) {
  on_any_real(x);
  differentiable_unary<T, Negative, Sign, Abs, Square, Sqrt, Rsqrt, Reciprocal, Exp, Expm1, Log,
                       Log1p, Log2, Sin, Cos, Tanh, Erf, Floor, Relu, LeakyRelu, Sigmoid, Silu,
                       Gelu, TanhGelu, Scale>(x);
  differentiable_binary<T, Multiply, Divide, Remainder, Pow, Maximum, Minimum, Atan2>(x);
  binary<T, ExpBelowPeak, LogAbovePeak>(x);
  x[0] = float16(x[0]) + bfloat16(SquaredDistance()(DivideBy{2}(x[1]), x[2]));
}

template <typename T>
__global__ void on_integers(T* x) {
  on_any_real(x);
  unary<T, BitwiseInvert>(x);
  binary<T, Gcd, Lcm, BitwiseAnd, BitwiseOr, BitwiseXor, LeftShift, RightShift>(x);
}

__global__ void on_the_rest(bool* truths, complex64* z) {
  unary<bool, LogicalNot>(truths);
  binary<bool, LogicalAnd, LogicalOr, LogicalXor, Truth<true>, Truth<false>>(truths);
  unary<complex64, Negative, Sign, Abs, Square, Reciprocal, Conj, Scale>(z);
  binary<complex64, Add, Subtract, Multiply, Divide>(z);
}

template __global__ void on_floats(float*);
template __global__ void on_floats(double*);
template __global__ void on_integers(int8_t*);
template __global__ void on_integers(uint32_t*);
template __global__ void on_integers(int64_t*);

}  // namespace opwright::ops
