// Functors of one operand, apart from activations.
#pragma once

#include "ops/functors/functor.h"

namespace opwright::ops {

struct Negative : Functor {
  static constexpr Rule kRule{kNumbers};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x) const { return -Wrapping<T>(x); }
  OW_FOR_ANY_T T grad(T g, T /*x*/) const { return -g; }
};

struct Sign : Functor {
  static constexpr Rule kRule{kNumbers};
  OW_FOR_ANY_T T operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      const auto size = math::abs(x);
      return size == 0 ? T(0) : T(x.real / size, x.imag / size);
    } else if constexpr (std::is_unsigned_v<T>) {
      return x != 0;
    } else {
      return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
    }
  }
  OW_FOR_ANY_T T grad(T /*g*/, T /*x*/) const { return 0; }
};

struct Abs : Functor {
  static constexpr Rule kRule{kNumbers, Operands::kPromoted, Gives::kRealPart};
  OW_FOR_ANY_T auto operator()(T x) const {
    if constexpr (std::is_unsigned_v<T>) {
      return x;
    } else if constexpr (std::is_integral_v<T>) {
      return x < 0 ? Negative()(x) : x;
    } else {
      return math::abs(x);
    }
  }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * Sign()(x); }
};

struct Square : Functor {
  static constexpr Rule kRule{kNumbers};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x) const { return Wrapping<T>(x) * Wrapping<T>(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return 2 * x * g; }
};

struct Sqrt : ComplexMathFunctor {
  static constexpr bool kTakesVectors = false;
  OW_FOR_ANY_T T operator()(T x) const { return math::sqrt(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g / (2 * math::sqrt(x)); }
};

struct Rsqrt : Sqrt {
  OW_FOR_ANY_T T operator()(T x) const { return T(1) / math::sqrt(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * ((*this)(x) / (-2 * x)); }
};

struct Reciprocal : Functor {
  static constexpr Rule kRule = ComplexMathFunctor::kRule;
  OW_FOR_ANY_T T operator()(T x) const { return T(1) / x; }
  OW_FOR_ANY_T T grad(T g, T x) const { return -g / x / x; }
};

struct Exp : ComplexMathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::exp(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * math::exp(x); }
};

struct Expm1 : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::expm1(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * math::exp(x); }
};

struct Log : ComplexMathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::log(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g / x; }
};

struct Log1p : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::log1p(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g / (1 + x); }
};

struct Log2 : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::log2(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g / (x * constant<T>(0.6931471805599453)); }
};

struct Sin : ComplexMathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::sin(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return g * math::cos(x); }
};

struct Cos : ComplexMathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::cos(x); }
  OW_FOR_ANY_T T grad(T g, T x) const { return -g * math::sin(x); }
};

struct Tanh : ComplexMathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::tanh(x); }
  // 1 - tanh² would cancel to 0 long before the derivative underflows.
  OW_FOR_ANY_T T grad(T g, T x) const {
    const T small = math::exp_of_negative(-2 * math::abs(x));
    return g * (4 * small / ((1 + small) * (1 + small)));
  }
};

struct Erf : MathFunctor {
  OW_FOR_ANY_T T operator()(T x) const { return math::erf(x); }
  OW_FOR_ANY_T T grad(T g, T x) const {
    return g * constant<T>(1.1283791670955126) * math::exp_of_negative(-x * x);
  }
};

template <typename Mode>
struct Rounding : Functor {
  static constexpr Rule kRule{kReals};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return Mode::apply(x);
    }
  }
  OW_FOR_ANY_T T grad(T /*g*/, T /*x*/) const { return 0; }
};
struct Floor : Rounding<Floor> {
  OW_FOR_ANY_T static T apply(T x) { return math::floor(x); }
};
struct Ceil : Rounding<Ceil> {
  OW_FOR_ANY_T static T apply(T x) { return math::ceil(x); }
};
struct Round : Rounding<Round> {
  OW_FOR_ANY_T static T apply(T x) { return math::rint(x); }
};

// Tests the two parts of an element, of which a real number's second is 0.
template <typename Derived>
struct OnParts : Functor {
  static constexpr Rule kRule{kAnything, Operands::kPromoted, Gives::kBool};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T bool operator()(T x) const {
    if constexpr (kIsComplex<T>) {
      return Derived::apply(x.real, x.imag);
    } else {
      return Derived::apply(x, T(0));
    }
  }
};
struct IsNan : OnParts<IsNan> {
  OW_FOR_ANY_T static bool apply(T real, T imag) { return (real != real) | (imag != imag); }
};
struct IsFinite : OnParts<IsFinite> {
  OW_FOR_ANY_T static bool apply(T real, T imag) { return (real - real == 0) & (imag - imag == 0); }
};
struct IsInf : OnParts<IsInf> {
  OW_FOR_ANY_T static bool apply(T real, T imag) {
    const bool in_real = is_infinite(real);
    const bool in_imag = is_infinite(imag);
    return in_real | in_imag;
  }
  OW_FOR_ANY_T static bool is_infinite(T x) { return (x == x) & (x - x != 0); }
};

struct Conj : Functor {
  static constexpr Rule kRule{kAnything};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x) const {
    if constexpr (kIsComplex<T>) return {x.real, -x.imag};
    return x;
  }
};

struct LogicalNot : Functor {
  static constexpr Rule kRule{kBools, Operands::kTruths};
  OW_HOST_DEVICE bool operator()(bool x) const { return !x; }
};

struct BitwiseInvert : Functor {
  static constexpr Rule kRule{kBools | kIntegers};
  static constexpr bool kIgnoresSign = true;
  OW_HOST_DEVICE bool operator()(bool x) const { return !x; }
  OW_FOR_ANY_T T operator()(T x) const { return ~x; }
};

// The bias is added before the scale if `bias_first`. Integers use the integer members.
struct Scale : Functor {
  static constexpr Rule kRule{kNumbers};
  static constexpr bool kIgnoresSign = true;

  Scale(Scalar factor, Scalar bias, bool bias_after_scale)
      : real_factor(factor.to<double>()),
        real_bias(bias.to<double>()),
        integer_factor(wrapped(factor)),
        integer_bias(wrapped(bias)),
        bias_first(!bias_after_scale) {}

  OW_FOR_ANY_T T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return apply<Wrapping<T>>(x, integer_factor, integer_bias);
    } else if constexpr (kIsComplex<T>) {
      return {(*this)(x.real), x.imag * static_cast<typename T::value_type>(real_factor)};
    } else {
      return apply<T>(x, real_factor, real_bias);
    }
  }
  OW_FOR_ANY_T T grad(T g, T /*x*/) const { return g * static_cast<T>(real_factor); }

  OW_FOR_ANY_T T apply(T x, T factor, T bias) const {
    return bias_first ? (x + bias) * factor : x * factor + bias;
  }
  static bool is_whole(Scalar number) {
    const auto real = number.to<double>();
    return number.dtype() != DataType::FLOAT64 ||
           (math::trunc(real) == real && math::abs(real) < 0x1p63);
  }
  static uint64_t wrapped(Scalar number) { return is_whole(number) ? number.to<int64_t>() : 0; }
  // Throws if the attrs mean nothing for this dtype.
  static void check(DataType dtype, Scalar factor, Scalar bias) {
    OW_CHECK_VALUE(!is_integer(dtype) || (is_whole(factor) && is_whole(bias)),
                   "input 'x' has dtype ", dtype, ", so scale and bias must be whole numbers, not ",
                   factor, " and ", bias, "; cast it");
  }

  double real_factor;
  double real_bias;
  uint64_t integer_factor;
  uint64_t integer_bias;
  bool bias_first;
};

}  // namespace opwright::ops
