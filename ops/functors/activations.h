// Functors of neural networks' activations.
#pragma once

#include "ops/functors/functor.h"

namespace opwright::ops {

struct Relu : Functor {
  static constexpr Rule kRule{kReals};
  OW_FOR_ANY_T T operator()(T x) const {
    if constexpr (std::is_unsigned_v<T>) {
      return x;
    } else {
      return x < 0 ? 0 : x;
    }
  }
  OW_FOR_ANY_T T grad(T g, T x) const { return x <= 0 ? 0 : g; }
};

struct LeakyRelu : Functor {
  static constexpr Rule kRule{kFloats, Operands::kFloating};
  explicit LeakyRelu(double negative_slope) : slope(negative_slope) {}
  OW_FOR_ANY_T T operator()(T x) const { return grad(x, x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return x > 0 ? g : g * static_cast<T>(slope); }
  double slope;
};

struct Sigmoid : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::sigmoid(x); }
  OW_FOR_ANY_T T grad(T g, T x) const {
    const T small = math::exp_of_negative(-math::abs(x));
    return g * (small / ((1 + small) * (1 + small)));
  }
};

// factor * sigmoid(x). Far to the left the sigmoid alone would be subnormal, and short of digits,
// so its square root is applied twice.
OW_FOR_ANY_T T times_sigmoid(T factor, T x) {
  const auto far = x < -64;
  const T small = math::exp_of_negative(far ? x / 2 : -math::abs(x));
  return (x < 0 ? factor * small : factor) / (far ? constant<T>(1) : 1 + small) *
         (far ? small : constant<T>(1));
}

// The derivative of x * sigmoid(u), given x * du/dx.
OW_FOR_ANY_T T gated_slope(T u, T x_du) {
  const T small = math::exp_of_negative(-math::abs(u));
  const T gate = (u < 0 ? small : constant<T>(1)) / (1 + small);
  return gate + (small == 0 ? T{} : x_du * small / ((1 + small) * (1 + small)));
}

struct Silu : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return times_sigmoid(x, x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * gated_slope(x, x); }
};

struct Gelu : MathFunctor {
  static constexpr int kCost = 12;

  // Through erfc, since 1 + erf cancels for negative x. There erfc is so steep that the rounding of
  // its argument matters, so the part of -x / sqrt(2) that rounding loses is put back.
  OW_FOR_ANY_T static T twice_cdf(T x) {
    constexpr bool kSingle = sizeof(math::Lane<T>) == 4;
    constexpr double kHead = kSingle ? 0x1.6ap-1 : 0x1.6a09e6p-1;
    constexpr double kTail = kSingle ? 7.553118654752440e-05 : 1.2101617104478970e-08;
    const T limit = constant<T>(kSingle ? 16 : 40);
    const T v = x > limit ? -limit : x < -limit ? limit : -x;
    const T magnified = v * constant<T>(kSingle ? 0x1p12 + 1 : 0x1p27 + 1);
    const T leading = magnified - (magnified - v);
    const T exact = leading * constant<T>(kHead);
    const T rest = (v - leading) * constant<T>(kHead) + v * constant<T>(kTail);
    const T argument = exact + rest;
    const T lost = rest - (argument - exact);
    const T value = math::erfc(argument);
    return value - value * (argument > 0 ? 2 * argument * lost : T{});
  }

  OW_FOR_ANY_T T operator()(T x) const { return x / 2 * twice_cdf(x); }
  OW_FOR_ANY_T T grad(T g, T x) const {
    const T density = constant<T>(0.3989422804014327) * math::exp_of_negative(-x * x / 2);
    return g * (twice_cdf(x) / 2 + (density == 0 ? T{} : x * density));
  }
};

// tanh's form of gelu, as x * sigmoid(a x + b x³).
struct TanhGelu : MathFunctor {
  static constexpr double kLinear = 1.5957691216057308;
  static constexpr double kCubic = kLinear * 0.044715;

  OW_FOR_ANY_T static T gate(T x) {
    return x * (constant<T>(kLinear) + constant<T>(kCubic) * x * x);
  }
  OW_FOR_ANY_T T operator()(T x) const { return times_sigmoid(x, gate(x)); }
  OW_FOR_ANY_T T grad(T g, T x) const {
    return g * gated_slope(gate(x), x * (constant<T>(kLinear) + constant<T>(3 * kCubic) * x * x));
  }
};

}  // namespace opwright::ops
