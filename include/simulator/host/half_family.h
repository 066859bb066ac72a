// What half and bfloat16 have in common. Each operation rounds once, from a wider result.
#pragma once

#include <math.h>
#include <opwright/half.h>
#include <simulator/cuda_runtime.h>

namespace opwright::simulator {

// The neighbour of `nearest` on the side of `exact` that `direction` names: -1, 0 or 1.
template <typename Format>
uint16_t directed(double exact, int direction) {
  const Half<Format> nearest(exact);
  const double error = static_cast<float>(nearest) - exact;
  if (direction == 0) direction = exact < 0 ? 1 : -1;
  if (!(error * direction < 0)) return nearest.x;
  return nearest.x + (((nearest.x & 0x8000) != 0) == (direction < 0) ? 1 : -1);
}

}  // namespace opwright::simulator

#define OW_HALF_TYPES_OF(H, H2, Format)                                                 \
  struct alignas(2) H##_raw {                                                           \
    unsigned short x;                                                                   \
  };                                                                                    \
  struct alignas(4) H2##_raw {                                                          \
    unsigned short x, y;                                                                \
  };                                                                                    \
  struct alignas(2) H {                                                                 \
    H() = default;                                                                      \
    constexpr H(H##_raw raw) : __x(raw.x) {}                                            \
    H(float value) : __x(opwright::Half<Format>(value).x) {}                            \
    H(double value) : __x(opwright::Half<Format>(value).x) {}                           \
    template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0> \
    H(Integer value) : H(static_cast<double>(value)) {}                                 \
    operator float() const { return Format::decode(__x); }                              \
    template <typename Raw, std::enable_if_t<std::is_same_v<Raw, H##_raw>, int> = 0>    \
    operator Raw() const {                                                              \
      return {__x};                                                                     \
    }                                                                                   \
    unsigned short __x;                                                                 \
  };                                                                                    \
  struct alignas(4) H2 {                                                                \
    H2() = default;                                                                     \
    constexpr H2(const H& low, const H& high) : x(low), y(high) {}                      \
    constexpr H2(H2##_raw raw) : x(H##_raw{raw.x}), y(H##_raw{raw.y}) {}                \
    operator H2##_raw() const { return {x.__x, y.__x}; }                                \
    H x, y;                                                                             \
  };

// Each of these defines a function for one number, and its twin for a pair.
#define OW_HALF_UNARY(H, H2, name, name2, expression) \
  inline H name(H operand) {                          \
    const double a = float(operand);                  \
    return H(expression);                             \
  }                                                   \
  inline H2 name2(H2 a) { return {name(a.x), name(a.y)}; }
#define OW_HALF_BINARY(H, H2, name, name2, expression) \
  inline H name(H left, H right) {                     \
    const double a = float(left), b = float(right);    \
    return H(expression);                              \
  }                                                    \
  inline H2 name2(H2 a, H2 b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define OW_HALF_TERNARY(H, H2, name, name2, expression)      \
  inline H name(H x, H y, H z) {                             \
    const double a = double(float(x)) * float(y) + float(z); \
    return H(expression);                                    \
  }                                                          \
  inline H2 name2(H2 a, H2 b, H2 c) { return {name(a.x, b.x, c.x), name(a.y, b.y, c.y)}; }
#define OW_HALF_FUNCTION(H, H2, name, expression) \
  OW_HALF_UNARY(H, H2, h##name, h2##name, expression)
#define OW_HALF_CLAMPED(value) ((value) >= 1 ? 1 : (value) > 0 ? (value) : 0)

#define OW_HALF_ARITHMETIC(H, H2, name, name2, op)     \
  OW_HALF_BINARY(H, H2, name, name2, a op b)           \
  OW_HALF_BINARY(H, H2, name##_rn, name2##_rn, a op b) \
  OW_HALF_BINARY(H, H2, name##_sat, name2##_sat, OW_HALF_CLAMPED(a op b))
#define OW_HALF_COMPARISON(H, H2, name, op)                                                        \
  inline bool __h##name(H a, H b) { return float(a) op float(b) && !__hisnan(a) && !__hisnan(b); } \
  inline bool __h##name##u(H a, H b) {                                                             \
    return float(a) op float(b) || __hisnan(a) || __hisnan(b);                                     \
  }                                                                                                \
  inline H2 __h##name##2(H2 a, H2 b) { return {H(__h##name(a.x, b.x)), H(__h##name(a.y, b.y))}; }  \
  inline H2 __h##name##u2(H2 a, H2 b) {                                                            \
    return {H(__h##name##u(a.x, b.x)), H(__h##name##u(a.y, b.y))};                                 \
  }                                                                                                \
  inline unsigned __h##name##2##_mask(H2 a, H2 b) {                                                \
    return (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0);          \
  }                                                                                                \
  inline bool __hb##name##2(H2 a, H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define OW_HALF_TO_INTEGER(mode, H, name, Integer)                                        \
  inline Integer name##_##mode(H x) {                                                     \
    return opwright::simulator::to_integer<Integer>(float(x), opwright::simulator::mode); \
  }
#define OW_HALF_FROM(H, Format, name, From)                                                   \
  inline H name##_rn(From x) { return H(x); }                                                 \
  inline H name##_rz(From x) { return H##_raw{opwright::simulator::directed<Format>(x, 0)}; } \
  inline H name##_ru(From x) { return H##_raw{opwright::simulator::directed<Format>(x, 1)}; } \
  inline H name##_rd(From x) { return H##_raw{opwright::simulator::directed<Format>(x, -1)}; }

// `h` and `h2` are the types as the names of functions spell them.
#define OW_HALF_FUNCTIONS_OF(H, H2, h, h2, Format)                                      \
  inline H __float2##h(float x) { return x; }                                           \
  inline H __double2##h(double x) { return x; }                                         \
  inline float __##h##2float(H x) { return x; }                                         \
  OW_HALF_FROM(H, Format, __float2##h, float)                                           \
  inline short __##h##_as_short(H x) { return short(x.__x); }                           \
  inline unsigned short __##h##_as_ushort(H x) { return x.__x; }                        \
  inline H __ushort_as_##h(unsigned short bits) { return H##_raw{bits}; }               \
  inline H __short_as_##h(short bits) { return __ushort_as_##h(bits); }                 \
  inline H2 make_##h2(H low, H high) { return {low, high}; }                            \
  inline H2 __halves2##h2(H low, H high) { return {low, high}; }                        \
  inline H2 __##h##2##h2(H x) { return {x, x}; }                                        \
  inline H2 __float2##h2##_rn(float x) { return {x, x}; }                               \
  inline H2 __floats2##h2##_rn(float low, float high) { return {low, high}; }           \
  inline H2 __float22##h2##_rn(float2 both) { return {both.x, both.y}; }                \
  inline float2 __##h2##2float2(H2 both) { return {both.x, both.y}; }                   \
  inline H __low2##h(H2 both) { return both.x; }                                        \
  inline H __high2##h(H2 both) { return both.y; }                                       \
  inline float __low2float(H2 both) { return both.x; }                                  \
  inline float __high2float(H2 both) { return both.y; }                                 \
  inline H2 __low2##h2(H2 both) { return {both.x, both.x}; }                            \
  inline H2 __high2##h2(H2 both) { return {both.y, both.y}; }                           \
  inline H2 __lows2##h2(H2 a, H2 b) { return {a.x, b.x}; }                              \
  inline H2 __highs2##h2(H2 a, H2 b) { return {a.y, b.y}; }                             \
  inline H2 __lowhigh2highlow(H2 both) { return {both.y, both.x}; }                     \
  inline bool __hisnan(H x) { return isnan(float(x)); }                                 \
  inline H2 __hisnan2(H2 a) { return {H(__hisnan(a.x)), H(__hisnan(a.y))}; }            \
  inline int __hisinf(H x) { return !isinf(float(x)) ? 0 : float(x) < 0 ? -1 : 1; }     \
  OW_HALF_ARITHMETIC(H, H2, __hadd, __hadd2, +)                                         \
  OW_HALF_ARITHMETIC(H, H2, __hsub, __hsub2, -)                                         \
  OW_HALF_ARITHMETIC(H, H2, __hmul, __hmul2, *)                                         \
  OW_HALF_BINARY(H, H2, __hdiv, __h2div, a / b)                                         \
  OW_HALF_BINARY(H, H2, __hmax, __hmax2, fmax(a, b))                                    \
  OW_HALF_BINARY(H, H2, __hmin, __hmin2, fmin(a, b))                                    \
  OW_HALF_BINARY(H, H2, __hmax_nan, __hmax2_nan, a != a || b != b ? a + b : fmax(a, b)) \
  OW_HALF_BINARY(H, H2, __hmin_nan, __hmin2_nan, a != a || b != b ? a + b : fmin(a, b)) \
  OW_HALF_TERNARY(H, H2, __hfma, __hfma2, a)                                            \
  OW_HALF_TERNARY(H, H2, __hfma_sat, __hfma2_sat, OW_HALF_CLAMPED(a))                   \
  OW_HALF_TERNARY(H, H2, __hfma_relu, __hfma2_relu, a < 0 ? 0 : a)                      \
  OW_HALF_UNARY(H, H2, __hneg, __hneg2, -a)                                             \
  OW_HALF_UNARY(H, H2, __habs, __habs2, fabs(a))                                        \
  OW_HALF_COMPARISON(H, H2, eq, ==)                                                     \
  OW_HALF_COMPARISON(H, H2, ne, !=)                                                     \
  OW_HALF_COMPARISON(H, H2, lt, <)                                                      \
  OW_HALF_COMPARISON(H, H2, le, <=)                                                     \
  OW_HALF_COMPARISON(H, H2, gt, >)                                                      \
  OW_HALF_COMPARISON(H, H2, ge, >=)

#define OW_HALF_OPERATOR(T, op, function)                                 \
  inline T operator op(const T& a, const T& b) { return function(a, b); } \
  inline T& operator op## = (T & a, const T& b) { return a = function(a, b); }
#define OW_HALF_RELATION(H, op) \
  inline bool operator op(const H& a, const H& b) { return float(a) op float(b); }
#define OW_HALF_STEP(H, twice, op)                     \
  inline H& operator twice(H& a) { return a op H(1); } \
  inline H operator twice(H& a, int) {                 \
    const H old = a;                                   \
    return twice a, old;                               \
  }
#define OW_HALF_OPERATORS_OF(H)                \
  OW_HALF_OPERATOR(H, +, __hadd)               \
  OW_HALF_OPERATOR(H, -, __hsub)               \
  OW_HALF_OPERATOR(H, *, __hmul)               \
  OW_HALF_OPERATOR(H, /, __hdiv)               \
  OW_HALF_RELATION(H, ==)                      \
  OW_HALF_RELATION(H, !=)                      \
  OW_HALF_RELATION(H, <)                       \
  OW_HALF_RELATION(H, <=)                      \
  OW_HALF_RELATION(H, >)                       \
  OW_HALF_RELATION(H, >=)                      \
  OW_HALF_STEP(H, ++, +=)                      \
  OW_HALF_STEP(H, --, -=)                      \
  inline H operator+(const H& a) { return a; } \
  inline H operator-(const H& a) { return __hneg(a); }
#define OW_HALF_PAIR_RELATION(H2, op)                            \
  inline bool operator op(const H2& a, const H2& b) {            \
    return float(a.x) op float(b.x) && float(a.y) op float(b.y); \
  }
#define OW_HALF_PAIR_OPERATORS_OF(H2)            \
  OW_HALF_OPERATOR(H2, +, __hadd2)               \
  OW_HALF_OPERATOR(H2, -, __hsub2)               \
  OW_HALF_OPERATOR(H2, *, __hmul2)               \
  OW_HALF_OPERATOR(H2, /, __h2div)               \
  OW_HALF_PAIR_RELATION(H2, ==)                  \
  OW_HALF_PAIR_RELATION(H2, !=)                  \
  OW_HALF_PAIR_RELATION(H2, <)                   \
  OW_HALF_PAIR_RELATION(H2, <=)                  \
  OW_HALF_PAIR_RELATION(H2, >)                   \
  OW_HALF_PAIR_RELATION(H2, >=)                  \
  inline H2 operator+(const H2& a) { return a; } \
  inline H2 operator-(const H2& a) { return __hneg2(a); }

#ifdef __CUDACC__
#define OW_HALF_INTEGER_CASTS(H, h, Format, integer, Integer)               \
  OW_SIMULATOR_EACH_MODE(OW_HALF_TO_INTEGER, H, __##h##2##integer, Integer) \
  OW_HALF_FROM(H, Format, __##integer##2##h, Integer)
#define OW_HALF_DEVICE_FUNCTIONS_OF(H, H2, h, Format)                                         \
  OW_HALF_INTEGER_CASTS(H, h, Format, short, short)                                           \
  OW_HALF_INTEGER_CASTS(H, h, Format, ushort, unsigned short)                                 \
  OW_HALF_INTEGER_CASTS(H, h, Format, int, int)                                               \
  OW_HALF_INTEGER_CASTS(H, h, Format, uint, unsigned)                                         \
  OW_HALF_INTEGER_CASTS(H, h, Format, ll, long long)                                          \
  OW_HALF_INTEGER_CASTS(H, h, Format, ull, unsigned long long)                                \
  OW_HALF_FUNCTION(H, H2, sqrt, sqrt(a))                                                      \
  OW_HALF_FUNCTION(H, H2, rsqrt, rsqrt(a))                                                    \
  OW_HALF_FUNCTION(H, H2, rcp, 1 / a)                                                         \
  OW_HALF_FUNCTION(H, H2, tanh, tanh(a))                                                      \
  OW_HALF_FUNCTION(H, H2, exp, exp(a))                                                        \
  OW_HALF_FUNCTION(H, H2, exp2, exp2(a))                                                      \
  OW_HALF_FUNCTION(H, H2, exp10, exp10(a))                                                    \
  OW_HALF_FUNCTION(H, H2, log, log(a))                                                        \
  OW_HALF_FUNCTION(H, H2, log2, log2(a))                                                      \
  OW_HALF_FUNCTION(H, H2, log10, log10(a))                                                    \
  OW_HALF_FUNCTION(H, H2, sin, sin(a))                                                        \
  OW_HALF_FUNCTION(H, H2, cos, cos(a))                                                        \
  OW_HALF_FUNCTION(H, H2, floor, floor(a))                                                    \
  OW_HALF_FUNCTION(H, H2, ceil, ceil(a))                                                      \
  OW_HALF_FUNCTION(H, H2, rint, rint(a))                                                      \
  OW_HALF_FUNCTION(H, H2, trunc, trunc(a))                                                    \
  OW_SIMULATOR_SHUFFLES(H)                                                                    \
  OW_SIMULATOR_SHUFFLES(H2)                                                                   \
  inline H atomicAdd(H* address, H value) {                                                   \
    return opwright::simulator::update(address, [&](H old) { return __hadd(old, value); });   \
  }                                                                                           \
  inline H2 atomicAdd(H2* address, H2 value) {                                                \
    return opwright::simulator::update(address, [&](H2 old) { return __hadd2(old, value); }); \
  }
#else
#define OW_HALF_DEVICE_FUNCTIONS_OF(...)
#endif
