// Opt-in: maths for functors. Each function takes a float, a double or a simd::Vector of either, so
// one functor serves a CPU's vectors and a GPU's threads. Vectors go to glibc's libmvec where that
// is 2.35 or later on x86-64, and else lane by lane to libm.
#pragma once

#include <opwright/complex.h>
#include <opwright/simd.h>

#include <cstdint>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__CUDACC__)
#if __GLIBC_PREREQ(2, 35)
#define OW_HAS_LIBMVEC
#endif
#endif

// nvcc knows the C names on the device, and not the compiler's built-ins.
#ifdef __CUDACC__
#define OW_LIBM(name) ::name
#else
#define OW_LIBM(name) __builtin_##name
#endif

namespace opwright::math {

using Floats = simd::Vector<float>;
using Doubles = simd::Vector<double>;

template <typename T>
struct LaneOf {
  using type = T;
};
#ifndef __CUDACC__
template <>
struct LaneOf<Floats> {
  using type = float;
};
template <>
struct LaneOf<Doubles> {
  using type = double;
};
#endif
// float or double, for a scalar or a vector of either.
template <typename T>
using Lane = typename LaneOf<T>::type;

// `value` as a T, in every lane if T is a vector.
template <typename T>
OW_HOST_DEVICE T constant(double value) {
  return static_cast<Lane<T>>(value) - T{};
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)
#define OW_SCALAR_FUNCTION(name, libm)                                      \
  OW_HOST_DEVICE inline float name(float x) { return OW_LIBM(libm##f)(x); } \
  OW_HOST_DEVICE inline double name(double x) { return OW_LIBM(libm)(x); }
#define OW_SCALAR_FUNCTION_OF_TWO(name)                                                 \
  OW_HOST_DEVICE inline float name(float x, float y) { return OW_LIBM(name##f)(x, y); } \
  OW_HOST_DEVICE inline double name(double x, double y) { return OW_LIBM(name)(x, y); }

#ifdef __CUDACC__
#define OW_BY_LANE(name)
#else
#define OW_BY_LANE(name)                                                        \
  template <typename V, typename... Rest, typename = simd::Element<V>>          \
  V name(V x, Rest... rest) {                                                   \
    return simd::map([](auto... lanes) { return name(lanes...); }, x, rest...); \
  }
#endif

// The vector function ABI's names: instruction set, lanes, and a `v` for each argument.
#if defined(__AVX512F__)
#define OW_LIBMVEC_NAME(floats_or_doubles, rest) \
  OW_LIBMVEC_##floats_or_doubles(_ZGVeN16, _ZGVeN8, rest)
#elif defined(__AVX2__)
#define OW_LIBMVEC_NAME(floats_or_doubles, rest) \
  OW_LIBMVEC_##floats_or_doubles(_ZGVdN8, _ZGVdN4, rest)
#else
#define OW_LIBMVEC_NAME(floats_or_doubles, rest) \
  OW_LIBMVEC_##floats_or_doubles(_ZGVbN4, _ZGVbN2, rest)
#endif
#define OW_LIBMVEC_Floats(floats, doubles, rest) #floats #rest "f"
#define OW_LIBMVEC_Doubles(floats, doubles, rest) #doubles #rest

#ifdef OW_HAS_LIBMVEC
#define OW_FROM_LIBMVEC(V, name, mangled, ...)                                        \
  __attribute__((const, visibility("default"))) V name(__VA_ARGS__) noexcept __asm__( \
      OW_LIBMVEC_NAME(V, mangled));
#define OW_TRANSCENDENTAL(name)                   \
  OW_SCALAR_FUNCTION(name, name)                  \
  OW_FROM_LIBMVEC(Floats, name, v_##name, Floats) \
  OW_FROM_LIBMVEC(Doubles, name, v_##name, Doubles)
#define OW_TRANSCENDENTAL_OF_TWO(name)                     \
  OW_SCALAR_FUNCTION_OF_TWO(name)                          \
  OW_FROM_LIBMVEC(Floats, name, vv_##name, Floats, Floats) \
  OW_FROM_LIBMVEC(Doubles, name, vv_##name, Doubles, Doubles)
#else
#define OW_TRANSCENDENTAL(name) OW_SCALAR_FUNCTION(name, name) OW_BY_LANE(name)
#define OW_TRANSCENDENTAL_OF_TWO(name) OW_SCALAR_FUNCTION_OF_TWO(name) OW_BY_LANE(name)
#endif

// For the host only.
#define OW_COMPLEX_FUNCTION(name)                                                        \
  template <typename T>                                                                  \
  Complex<T> name(Complex<T> z) {                                                        \
    return Complex<T>(detail::bit_cast<complex128>(__builtin_c##name(as_c_complex(z)))); \
  }
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

// clang-format off
OW_SCALAR_FUNCTION(abs, fabs) OW_BY_LANE(abs)
OW_SCALAR_FUNCTION(sqrt, sqrt) OW_BY_LANE(sqrt)
OW_SCALAR_FUNCTION(floor, floor) OW_BY_LANE(floor)
OW_SCALAR_FUNCTION(ceil, ceil) OW_BY_LANE(ceil)
OW_SCALAR_FUNCTION(trunc, trunc) OW_BY_LANE(trunc)
OW_SCALAR_FUNCTION(rint, rint) OW_BY_LANE(rint)
OW_SCALAR_FUNCTION_OF_TWO(copysign) OW_BY_LANE(copysign)
OW_SCALAR_FUNCTION_OF_TWO(fmod)
OW_SCALAR_FUNCTION_OF_TWO(hypot) OW_BY_LANE(hypot)

OW_TRANSCENDENTAL(exp)
OW_TRANSCENDENTAL(expm1)
OW_TRANSCENDENTAL(log)
OW_TRANSCENDENTAL(log1p)
OW_TRANSCENDENTAL(log2)
OW_TRANSCENDENTAL(log10)
OW_TRANSCENDENTAL(exp2)
OW_TRANSCENDENTAL(cbrt)
OW_TRANSCENDENTAL(sin)
OW_TRANSCENDENTAL(cos)
OW_TRANSCENDENTAL(tan)
OW_TRANSCENDENTAL(asin)
OW_TRANSCENDENTAL(acos)
OW_TRANSCENDENTAL(atan)
OW_TRANSCENDENTAL(sinh)
OW_TRANSCENDENTAL(cosh)
OW_TRANSCENDENTAL(tanh)
OW_TRANSCENDENTAL(erf)
OW_TRANSCENDENTAL(erfc)
OW_TRANSCENDENTAL_OF_TWO(pow)
OW_TRANSCENDENTAL_OF_TWO(atan2)
// clang-format on

#ifndef __CUDACC__
    // libm's fmod works a bit at a time. Where the quotient is an exact integer, one fused step
    // does.
    template <typename V, typename Real = simd::Element<V>>
    V fmod(V x, V y) {
#ifdef __FP_FAST_FMA
  const V quotient = trunc(x / y);
  const auto easy = (abs(quotient) < Real(sizeof(Real) == 4 ? 0x1p23 : 0x1p52)) & (y - y == 0);
  if (!simd::any(~easy)) {
    const auto step = [](Real q, Real a, Real b) -> Real {
      if constexpr (sizeof(Real) == 4) return __builtin_fmaf(-q, b, a);
      return __builtin_fma(-q, b, a);
    };
    const V rest = simd::map(step, abs(quotient), abs(x), abs(y));
    return copysign(rest < 0 ? rest + abs(y) : rest, x);  // The division may have rounded up.
  }
#endif
  return simd::map([](Real a, Real b) { return fmod(a, b); }, x, y);
}

template <typename T>
__complex__ double as_c_complex(Complex<T> z) {
  return detail::bit_cast<__complex__ double>(complex128(z));
}

OW_COMPLEX_FUNCTION(sqrt)
OW_COMPLEX_FUNCTION(exp)
OW_COMPLEX_FUNCTION(log)
OW_COMPLEX_FUNCTION(sin)
OW_COMPLEX_FUNCTION(cos)
OW_COMPLEX_FUNCTION(tanh)

template <typename T>
Complex<T> pow(Complex<T> x, Complex<T> y) {
  if (y == Complex<T>(0)) return 1;
  return Complex<T>(detail::bit_cast<complex128>(__builtin_cpow(as_c_complex(x), as_c_complex(y))));
}
#endif

template <typename T>
OW_HOST_DEVICE T abs(Complex<T> z) {
  return hypot(z.real, z.imag);
}

// exp of a value that is at most 0. libmvec is slow for results that underflow, as a masked score's
// does, so those lanes skip it.
template <typename T>
OW_HOST_DEVICE T exp_of_negative(T x) {
  const auto vanishes = x < constant<T>(sizeof(Lane<T>) == 4 ? -104 : -746);
  return vanishes ? T{} : exp(vanishes ? T{} : x);
}

// Never overflows, and keeps its relative accuracy for very negative x.
template <typename T>
OW_HOST_DEVICE T sigmoid(T x) {
  const T small = exp_of_negative(-abs(x));
  return (x < 0 ? small : constant<T>(1)) / (1 + small);
}

}  // namespace opwright::math

#undef OW_LIBM
#undef OW_SCALAR_FUNCTION
#undef OW_SCALAR_FUNCTION_OF_TWO
#undef OW_BY_LANE
#undef OW_LIBMVEC_NAME
#undef OW_LIBMVEC_Floats
#undef OW_LIBMVEC_Doubles
#undef OW_FROM_LIBMVEC
#undef OW_TRANSCENDENTAL
#undef OW_TRANSCENDENTAL_OF_TWO
#undef OW_COMPLEX_FUNCTION
