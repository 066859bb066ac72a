// What the source of an expression kernel includes. It leaves out Tensor, to compile sooner. Each
// function takes a number, or a vector of floats, and none traps.
#pragma once

#include <opwright/convert.h>
#include <opwright/dense_loop.h>
#include <opwright/entry_point.h>
#include <opwright/math.h>

#ifdef __CUDACC__
#include <opwright/cuda/boundary.h>
#include <opwright/cuda/elementwise.h>
#endif

#define OW_FOR_EXPRESSIONS \
  template <typename T>    \
  OW_HOST_DEVICE

namespace opwright::expression {

using namespace math;

// Wide enough that it is not promoted to a signed type, so its arithmetic wraps.
template <typename T>
using Unsigned = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

OW_FOR_EXPRESSIONS T add(T a, T b) { return static_cast<T>(Unsigned<T>(a) + Unsigned<T>(b)); }
OW_FOR_EXPRESSIONS T subtract(T a, T b) { return static_cast<T>(Unsigned<T>(a) - Unsigned<T>(b)); }
OW_FOR_EXPRESSIONS T multiply(T a, T b) { return static_cast<T>(Unsigned<T>(a) * Unsigned<T>(b)); }
OW_FOR_EXPRESSIONS T negative(T a) { return subtract(T{}, a); }
OW_FOR_EXPRESSIONS T magnitude(T a) { return a > 0 ? a : std::is_signed_v<T> ? negative(a) : a; }

OW_FOR_EXPRESSIONS bool is_minus_one(T a) { return std::is_signed_v<T> && a == static_cast<T>(-1); }
OW_FOR_EXPRESSIONS T quotient(T a, T b) {
  return b == 0 ? T{} : is_minus_one(b) ? negative(a) : static_cast<T>(a / b);
}
OW_FOR_EXPRESSIONS T rest(T a, T b) {
  return b == 0 || is_minus_one(b) ? T{} : static_cast<T>(a % b);
}

OW_FOR_EXPRESSIONS T same(T a) { return a; }
OW_FOR_EXPRESSIONS T power(T base, T exponent) {
  T result = exponent >= 1 || exponent == 0 || base == 1 || is_minus_one(base);
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result = multiply(result, base);
    base = multiply(base, base);
  }
  return result;
}

OW_FOR_EXPRESSIONS bool shifts_all_out(T count) {
  return static_cast<uint64_t>(count) >= 8 * sizeof(T);
}
OW_FOR_EXPRESSIONS T shift_left(T a, T count) {
  return shifts_all_out(count) ? T{} : static_cast<T>(Unsigned<T>(a) << count);
}
OW_FOR_EXPRESSIONS T shift_right(T a, T count) {
  return static_cast<T>(shifts_all_out(count) ? a >> (8 * sizeof(T) - 1) >> 1 : a >> count);
}

OW_FOR_EXPRESSIONS T min(T a, T b) { return a < b || a != a ? a : b; }
OW_FOR_EXPRESSIONS T max(T a, T b) { return a > b || a != a ? a : b; }
OW_FOR_EXPRESSIONS T fmin(T a, T b) { return a < b || b != b ? a : b; }
OW_FOR_EXPRESSIONS T fmax(T a, T b) { return a > b || b != b ? a : b; }

OW_FOR_EXPRESSIONS T square(T a) { return a * a; }
OW_FOR_EXPRESSIONS T rsqrt(T a) { return constant<T>(1) / math::sqrt(a); }
OW_FOR_EXPRESSIONS T round(T a) {
  const T whole = math::trunc(a);
  return math::abs(a - whole) >= constant<T>(0.5) ? whole + math::copysign(constant<T>(1), a)
                                                  : whole;
}

OW_FOR_EXPRESSIONS auto isnan(T a) { return a != a; }
OW_FOR_EXPRESSIONS auto isinf(T a) { return math::abs(a) == constant<T>(__builtin_huge_val()); }
OW_FOR_EXPRESSIONS auto isfinite(T a) { return math::abs(a) < constant<T>(__builtin_huge_val()); }

}  // namespace opwright::expression

#undef OW_FOR_EXPRESSIONS
