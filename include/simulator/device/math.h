// The device's maths that libm lacks. The fast forms are as accurate as the ordinary ones.
#pragma once

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// glibc declares some of these, and defines none or only lately.
#define OW_SIMULATOR_MATHS(X) \
  X(rsqrt) X(rcbrt) X(sinpi) X(cospi) X(erfinv) X(erfcinv) X(erfcx) X(normcdf) X(normcdfinv)
#define OW_SIMULATOR_FAST_MATHS(X) \
  X(expf) X(exp10f) X(logf) X(log2f) X(log10f) X(sinf) X(cosf) X(tanf) X(tanhf)

#define OW_DECLARE(name)                      \
  extern "C" double name(double x) noexcept;  \
  extern "C" float name##f(float x) noexcept; \
  inline float name(float x) { return name##f(x); }
OW_SIMULATOR_MATHS(OW_DECLARE)
#undef OW_DECLARE
#define OW_DECLARE(name) extern "C" float __##name(float x) noexcept;
OW_SIMULATOR_FAST_MATHS(OW_DECLARE)
#undef OW_DECLARE
extern "C" float __powf(float x, float y) noexcept;
extern "C" void __sincosf(float x, float* sine, float* cosine) noexcept;

inline float exp10(float x) { return exp10f(x); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline float pow(float x, int y) { return powf(x, static_cast<float>(y)); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }

#define OW_GEOMETRY(T, f)                                                            \
  inline T rhypot##f(T x, T y) { return 1 / hypot(x, y); }                           \
  inline T norm3d##f(T x, T y, T z) { return hypot(hypot(x, y), z); }                \
  inline T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }              \
  inline T norm4d##f(T x, T y, T z, T w) { return hypot(hypot(x, y), hypot(z, w)); } \
  inline void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
OW_GEOMETRY(float, f)
OW_GEOMETRY(double, )
#undef OW_GEOMETRY

// CUDA's exact set, since any other would make calls ambiguous that are not, or the reverse.
#define OW_NAMED_EXTREMES(prefix, Result, A, B) \
  inline Result prefix##min(A a, B b) {         \
    const Result x = a, y = b;                  \
    return x < y ? x : y;                       \
  }                                             \
  inline Result prefix##max(A a, B b) {         \
    const Result x = a, y = b;                  \
    return x > y ? x : y;                       \
  }
#define OW_INTEGER_EXTREMES(T)                            \
  OW_NAMED_EXTREMES(, T, T, T)                            \
  OW_NAMED_EXTREMES(, unsigned T, unsigned T, unsigned T) \
  OW_NAMED_EXTREMES(, unsigned T, T, unsigned T)          \
  OW_NAMED_EXTREMES(, unsigned T, unsigned T, T)
#define OW_REAL_EXTREMES(Result, A, B)                               \
  inline Result min(A a, B b) { return fmin(Result(a), Result(b)); } \
  inline Result max(A a, B b) { return fmax(Result(a), Result(b)); }

OW_INTEGER_EXTREMES(int)
OW_INTEGER_EXTREMES(long)
OW_INTEGER_EXTREMES(long long)
OW_NAMED_EXTREMES(u, unsigned, unsigned, unsigned)
OW_NAMED_EXTREMES(ll, long long, long long, long long)
OW_NAMED_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)
OW_REAL_EXTREMES(float, float, float)
OW_REAL_EXTREMES(double, double, double)
OW_REAL_EXTREMES(double, float, double)
OW_REAL_EXTREMES(double, double, float)
#undef OW_NAMED_EXTREMES
#undef OW_INTEGER_EXTREMES
#undef OW_REAL_EXTREMES
