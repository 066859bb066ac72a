// Functors of two operands that give a number.
#pragma once

#include "ops/functors/functor.h"
#include "ops/functors/unary.h"

namespace opwright::ops {

struct Add : Functor {
  static constexpr bool kTakesVectors = true;
  static constexpr Rule kRule{kAnything, Operands::kArithmetic};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x, T y) const { return Wrapping<T>(x) + Wrapping<T>(y); }
  OW_FOR_ANY_T T identity() const { return 0; }
};

struct Subtract : Functor {
  static constexpr Rule kRule{kNumbers, Operands::kArithmetic};
  static constexpr bool kIgnoresSign = true;
  OW_FOR_ANY_T T operator()(T x, T y) const { return Wrapping<T>(x) - Wrapping<T>(y); }
};

struct Multiply : Functor {
  static constexpr bool kTakesVectors = true;
  static constexpr Rule kRule{kAnything, Operands::kArithmetic};
  static constexpr bool kIgnoresSign = true;
  OW_HOST_DEVICE bool operator()(bool x, bool y) const { return x & y; }
  OW_FOR_ANY_T T operator()(T x, T y) const { return Wrapping<T>(x) * Wrapping<T>(y); }
  OW_FOR_ANY_T T identity() const { return 1; }
  OW_FOR_ANY_T T grad_x(T g, T /*x*/, T y) const { return g * y; }
  OW_FOR_ANY_T T grad_y(T g, T x, T /*y*/) const { return g * x; }
};

struct Divide : Functor {
  static constexpr Rule kRule{kFloats | kComplexes, Operands::kFloatingArithmetic};
  OW_FOR_ANY_T T operator()(T x, T y) const { return x / y; }
  OW_FOR_ANY_T T grad_x(T g, T /*x*/, T y) const { return g / y; }
  OW_FOR_ANY_T T grad_y(T g, T x, T y) const { return -g * (x / y / y); }
};

// Rounds towards minus infinity, as Python does. Nothing here traps.
struct FloorDivide : Functor {
  static constexpr Rule kRule{kReals, Operands::kPromoted, Gives::kSame, Refuses::kZero};
  static constexpr bool kTakesVectors = true;
  static constexpr int kCost = 8;

  OW_FOR_ANY_T T operator()(T x, T y) const {
    if constexpr (!std::is_integral_v<T>) {
      const T rest = math::fmod(x, y);
      const T whole =
          (x - rest) / y - (((rest != 0) & ((rest < 0) != (y < 0))) ? constant<T>(1) : T{});
      const T below = math::floor(whole);
      const T nearest = whole - below > constant<T>(0.5) ? below + 1 : below;
      return y == 0 ? x / y : whole == 0 ? math::copysign(T{}, x / y) : nearest;
    } else if constexpr (sizeof(T) < 8) {
      // Integer division has no vector form, but a wide enough real quotient floors exactly.
      using Real = std::conditional_t<sizeof(T) == 4, double, float>;
      const Real quotient = math::floor(static_cast<Real>(x) / static_cast<Real>(y == 0 ? 1 : y));
      return static_cast<int32_t>(quotient >= 0x1p31F ? quotient - 0x1p32F : quotient);
    } else if constexpr (std::is_unsigned_v<T>) {
      return y == 0 ? 0 : x / y;
    } else {
      if (y == 0 || y == -1) return Multiply()(x, y);
      return x / y - ((x % y != 0) & ((x < 0) != (y < 0)));
    }
  }
};

// Has the sign of the divisor.
struct Remainder : FloorDivide {
  OW_FOR_ANY_T T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      return Subtract()(x, Multiply()(FloorDivide::operator()(x, y), y));
    } else {
      const T rest = math::fmod(x, y);
      return rest == 0 ? math::copysign(T{}, y) : (rest < 0) != (y < 0) ? rest + y : rest;
    }
  }
  OW_FOR_ANY_T T grad_x(T g, T /*x*/, T /*y*/) const { return g; }
  OW_FOR_ANY_T T grad_y(T g, T x, T y) const { return -g * FloorDivide::operator()(x, y); }
};

struct Pow : MathFunctor {
  static constexpr Rule kRule{kNumbers, Operands::kPromoted, Gives::kSame, Refuses::kNegative};
  static constexpr bool kIgnoresSign = true;
  static constexpr int kCost = 12;

  OW_FOR_ANY_T T operator()(T x, T y) const {
    if constexpr (std::is_integral_v<T>) {
      T power = 1;
      for (auto bits = static_cast<uint64_t>(y); bits != 0; bits /= 2, x = Square()(x)) {
        power = Multiply()(power, bits % 2 != 0 ? x : T(1));
      }
      return power;
    } else {
      return math::pow(x, y);
    }
  }
  OW_FOR_ANY_T T grad_x(T g, T x, T y) const {
    return y == 0 ? T{} : g * (y * math::pow(x, y - 1));
  }
  OW_FOR_ANY_T T grad_y(T g, T x, T y) const {
    return ((x == 0) & (y >= 0)) ? T{} : g * (math::pow(x, y) * math::log(x));
  }
};

template <typename T, bool = std::is_floating_point_v<T>>
struct BitsOf {
  using type = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
};
template <typename V>
struct BitsOf<V, false> {
  using type = simd::Bits<V>;
};

// NaN wins, and +0 is above -0, so the order of operands never matters. A tie splits the gradient.
template <bool Largest>
struct Extreme : Functor {
  static constexpr Rule kRule{kOrdered};
  static constexpr bool kLargest = Largest;
  static constexpr bool kAnyOrder = true;
  static constexpr bool kTakesVectors = true;

  OW_FOR_ANY_T static auto beats(T x, T y) { return Largest ? x > y : x < y; }
  OW_FOR_ANY_T T operator()(T x, T y) const {
    if constexpr (!std::is_integral_v<T>) {
      using Bits = typename BitsOf<T>::type;
      const auto one_way = simd::bit_cast<Bits>(beats(x, y) ? x : y);
      const auto other_way = simd::bit_cast<Bits>(beats(y, x) ? y : x);
      const T merged = simd::bit_cast<T>(Bits(Largest ? one_way & other_way : one_way | other_way));
      return y != y ? y : x != x ? x : merged;
    } else {
      return beats(x, y) ? x : y;
    }
  }
  OW_FOR_ANY_T T identity() const {
    if constexpr (std::is_floating_point_v<T>) {
      return Largest ? -__builtin_huge_valf() : __builtin_huge_valf();
    } else {
      const uint64_t lowest = std::is_signed_v<T> ? uint64_t{1} << (8 * sizeof(T) - 1) : 0;
      return static_cast<T>(Largest ? lowest : lowest - 1);
    }
  }
  OW_FOR_ANY_T T grad_x(T g, T x, T y) const { return x == y ? g / 2 : beats(y, x) ? T{} : g; }
  OW_FOR_ANY_T T grad_y(T g, T x, T y) const { return grad_x(g, y, x); }
};
using Maximum = Extreme<true>;
using Minimum = Extreme<false>;

struct Atan2 : MathFunctor {
  static constexpr int kCost = 8;
  OW_FOR_ANY_T T operator()(T x, T y) const { return math::atan2(x, y); }
  OW_FOR_ANY_T T grad_x(T g, T x, T y) const {
    const T size = Maximum()(math::abs(x), math::abs(y));  // Keeps the squares in range.
    return g * (y / size / (x / size * (x / size) + y / size * (y / size)) / size);
  }
  OW_FOR_ANY_T T grad_y(T g, T x, T y) const { return -grad_x(g, y, x); }
};

}  // namespace opwright::ops
