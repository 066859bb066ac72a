// What the built-in functors share. A functor has a `kRule`, an operator() on elements and, if it
// is differentiable, `grad(g, x)` or `grad_x(g, x, y)` and `grad_y(g, x, y)`.
#pragma once

#include <opwright/math.h>

#include <type_traits>

#include "ops/rules.h"

// Starts a functor's member that takes any element type T, on the host and on a GPU.
#define OW_FOR_ANY_T    \
  template <typename T> \
  OW_HOST_DEVICE

namespace opwright::ops {

using math::constant;

template <typename T>
inline constexpr bool kIsComplex = std::is_class_v<T>;

// Integer arithmetic is done in this type, where overflow wraps.
template <typename T>
using Wrapping =
    typename std::conditional_t<!std::is_integral_v<T>, std::common_type<T>,
                                std::conditional<sizeof(T) == 8, uint64_t, uint32_t>>::type;

// The runtime may compile it for a GPU, if its result is a T.
#define OW_BUILDS_FOR_GPU(condition) \
  template <typename T>              \
  static constexpr bool kBuildsForGpu = (condition)

struct Functor {
  OW_BUILDS_FOR_GPU(true);
  // Signed and unsigned integers give the same bits, so they share a loop.
  static constexpr bool kIgnoresSign = false;
};

// Written with <opwright/math.h>, whose vector functions the compiler would not find by itself.
struct MathFunctor : Functor {
  OW_BUILDS_FOR_GPU(!kIsComplex<T>);  // Those functions are the host's libm's.
  static constexpr Rule kRule{kFloats, Operands::kFloating};
  static constexpr bool kTakesVectors = true;
  static constexpr int kCost = 4;
};

struct ComplexMathFunctor : MathFunctor {
  static constexpr Rule kRule{kFloats | kComplexes, Operands::kFloating};
};

// One of a functor's derivatives, as a functor of the incoming gradient and the operands.
template <typename F, int Which>
struct Derivative : F {
  static constexpr Rule kRule{kFloats, F::kRule.operands};
  OW_FOR_ANY_T T operator()(T g, T x) const { return F::grad(g, x); }
  OW_FOR_ANY_T T operator()(T g, T x, T y) const {
    return Which == 0 ? F::grad_x(g, x, y) : F::grad_y(g, x, y);
  }
};

}  // namespace opwright::ops
