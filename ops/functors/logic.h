// Functors that compare, combine truths or bits, and select.
#pragma once

#include "ops/functors/arithmetic.h"
#include "ops/functors/functor.h"

namespace opwright::ops {

// NOLINTBEGIN(bugprone-macro-parentheses): `op` is an operator
#define OW_OPERATOR_FUNCTOR(Name, op, ignores_sign, ...)                       \
  struct Name : Functor {                                                      \
    static constexpr Rule kRule{__VA_ARGS__};                                  \
    static constexpr bool kIgnoresSign = ignores_sign;                         \
    OW_FOR_ANY_T auto operator()(T x, T y) const {                             \
      return std::conditional_t<kRule.gives == Gives::kBool, bool, T>(x op y); \
    }                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

OW_OPERATOR_FUNCTOR(Equal, ==, true, kAnything, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(NotEqual, !=, true, kAnything, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(Less, <, false, kOrdered, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(LessEqual, <=, false, kOrdered, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(Greater, >, false, kOrdered, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(GreaterEqual, >=, false, kOrdered, Operands::kPromoted, Gives::kBool);
OW_OPERATOR_FUNCTOR(LogicalAnd, &, true, kBools, Operands::kTruths);
OW_OPERATOR_FUNCTOR(LogicalOr, |, true, kBools, Operands::kTruths);
OW_OPERATOR_FUNCTOR(LogicalXor, ^, true, kBools, Operands::kTruths);
OW_OPERATOR_FUNCTOR(BitwiseAnd, &, true, kBools | kIntegers);
OW_OPERATOR_FUNCTOR(BitwiseOr, |, true, kBools | kIntegers);
OW_OPERATOR_FUNCTOR(BitwiseXor, ^, true, kBools | kIntegers);
#undef OW_OPERATOR_FUNCTOR

// A count that is negative or past the width shifts every bit out.
OW_FOR_ANY_T bool is_shift_count(T y) {
  return static_cast<std::make_unsigned_t<T>>(y) < 8 * sizeof(T);
}

struct LeftShift : Functor {
  static constexpr Rule kRule{kIntegers};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x, T y) const {
    return Wrapping<T>(is_shift_count(y) ? x : 0) << (y & (8 * sizeof(T) - 1));
  }
};

struct RightShift : Functor {
  static constexpr Rule kRule{kIntegers};
  OW_FOR_ANY_T T operator()(T x, T y) const {
    const T count = is_shift_count(y) ? y : 8 * sizeof(T) - 1;
    return (std::is_signed_v<T> || is_shift_count(y) ? x : 0) >> count;
  }
};

// The upper bound wins where the two cross.
struct Clip : Functor {
  static constexpr bool kTakesVectors = true;
  static constexpr Rule kRule{kOrdered};
  OW_FOR_ANY_T T operator()(T x, T low, T high) const { return Minimum()(Maximum()(x, low), high); }
};

struct Where {
  OW_BUILDS_FOR_GPU(true);
  OW_FOR_ANY_T T operator()(bool condition, T x, T y) const { return condition ? x : y; }
};

}  // namespace opwright::ops
