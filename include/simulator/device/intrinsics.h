// Intrinsics on bits and integers, casts and arithmetic with a rounding mode, and cached loads.
#pragma once

#include <math.h>
#include <stdint.h>

#include <type_traits>

namespace opwright::simulator {

enum Rounding { rn, rz, ru, rd };

// Sets the CPU's rounding mode while it lives.
class __attribute__((visibility("hidden"))) Rounded {
 public:
  explicit Rounded(Rounding mode);
  Rounded(const Rounded&) = delete;
  Rounded& operator=(const Rounded&) = delete;
  ~Rounded();

  // Keeps the compiler from moving an operation out of the scope.
  template <typename T>
  static T pin(T value) {
    asm volatile("" : "+m"(value) : : "memory");
    return value;
  }
};

template <typename To, typename From>
To same_bits(From from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// It saturates. NaN gives 0, except that between 64-bit types and others it gives the top bit.
template <typename To, typename From>
To to_integer(From value, Rounding mode) {
  constexpr auto kHighest = To(~uint64_t{0} >> (64 - 8 * sizeof(To) + std::is_signed_v<To>));
  if (value != value)
    return sizeof(To) == 8 || sizeof(From) == 8 ? To(uint64_t{1} << (8 * sizeof(To) - 1)) : 0;
  const double whole = mode == rn   ? rint(value)
                       : mode == rz ? trunc(value)
                       : mode == ru ? ceil(value)
                                    : floor(value);
  return whole >= double(kHighest)        ? kHighest
         : whole <= double(To(~kHighest)) ? To(~kHighest)
                                          : To(whole);
}

}  // namespace opwright::simulator

#define OW_SIMULATOR_EACH_MODE(X, ...) \
  X(rn, __VA_ARGS__) X(rz, __VA_ARGS__) X(ru, __VA_ARGS__) X(rd, __VA_ARGS__)

#define OW_TO_INTEGER(mode, name, To, From)                                   \
  inline To name##_##mode(From x) {                                           \
    return opwright::simulator::to_integer<To>(x, opwright::simulator::mode); \
  }
#define OW_ROUNDED(mode, name, T, parameters, expression)                        \
  inline T name##_##mode parameters {                                            \
    if (opwright::simulator::mode == opwright::simulator::rn) return expression; \
    const opwright::simulator::Rounded rounded(opwright::simulator::mode);       \
    x = rounded.pin(x);                                                          \
    return rounded.pin<T>(expression);                                           \
  }
#define OW_CASTS(Real, integer, Integer)                                     \
  OW_SIMULATOR_EACH_MODE(OW_TO_INTEGER, __##Real##2##integer, Integer, Real) \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##integer##2##Real, Real, (Integer x), Real(x))
#define OW_REAL_INTRINSICS(Real, letter, fused)                                      \
  OW_CASTS(Real, int, int)                                                           \
  OW_CASTS(Real, uint, unsigned)                                                     \
  OW_CASTS(Real, ll, long long)                                                      \
  OW_CASTS(Real, ull, unsigned long long)                                            \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##add, Real, (Real x, Real y), x + y) \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##sub, Real, (Real x, Real y), x - y) \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##mul, Real, (Real x, Real y), x* y)  \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##div, Real, (Real x, Real y), x / y) \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##rcp, Real, (Real x), 1 / x)         \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __##letter##sqrt, Real, (Real x), sqrt(x))      \
  OW_SIMULATOR_EACH_MODE(OW_ROUNDED, fused, Real, (Real x, Real y, Real z), fma(x, y, z))

OW_REAL_INTRINSICS(float, f, __fmaf)
OW_REAL_INTRINSICS(double, d, __fma)
OW_SIMULATOR_EACH_MODE(OW_ROUNDED, __double2float, float, (double x), float(x))
#undef OW_TO_INTEGER
#undef OW_ROUNDED
#undef OW_CASTS
#undef OW_REAL_INTRINSICS

inline float __frsqrt_rn(float x) { return float(1 / sqrt(double(x))); }

#define OW_SAME_BITS(name, To, From) \
  inline To name(From x) { return opwright::simulator::same_bits<To>(x); }
OW_SAME_BITS(__float_as_int, int, float)
OW_SAME_BITS(__float_as_uint, unsigned, float)
OW_SAME_BITS(__int_as_float, float, int)
OW_SAME_BITS(__uint_as_float, float, unsigned)
OW_SAME_BITS(__double_as_longlong, long long, double)
OW_SAME_BITS(__longlong_as_double, double, long long)
#undef OW_SAME_BITS

inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return __longlong_as_double(uint64_t(high) << 32 | uint32_t(low));
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; ++bit, x >>= 1) reversed = reversed << 1 | (x & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return unsigned(__brevll(x) >> 32); }

inline int __mul24(int x, int y) {
  return int(unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8));
}
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mulhi(int x, int y) { return int(int64_t(x) * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return unsigned(uint64_t(x) * y >> 32); }
inline long long __mul64hi(long long x, long long y) { return int64_t(__int128_t(x) * y >> 64); }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return uint64_t(__uint128_t(x) * y >> 64);
}
inline unsigned __sad(int x, int y, unsigned z) {
  return z + (x < y ? unsigned(y) - x : unsigned(x) - y);
}
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return z + (x < y ? y - x : x - y); }
inline int __hadd(int x, int y) { return int((int64_t(x) + y) >> 1); }
inline int __rhadd(int x, int y) { return int((int64_t(x) + y + 1) >> 1); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return unsigned((uint64_t(high) << 32 | low) << (shift & 31) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return unsigned((uint64_t(high) << 32 | low) >> (shift & 31));
}
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  unsigned result = 0;
  for (int i = 0; i < 4; ++i)
    result |= unsigned((uint64_t(y) << 32 | x) >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
inline int __dp4a(int x, int y, int sum) {
  for (int i = 0; i < 32; i += 8) sum += int8_t(x >> i) * int8_t(y >> i);
  return sum;
}
inline unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  for (int i = 0; i < 32; i += 8) sum += uint8_t(x >> i) * uint8_t(y >> i);
  return sum;
}

// The empty pack lets a file's own template win.
#define OW_LOAD(name)                       \
  template <typename T, typename... None>   \
  T name(const T* from, None... /*none*/) { \
    return *from;                           \
  }
#define OW_STORE(name)                            \
  template <typename T>                           \
  void name(T* to, std::common_type_t<T> value) { \
    *to = value;                                  \
  }
// clang-format off
OW_LOAD(__ldg) OW_LOAD(__ldca) OW_LOAD(__ldcg) OW_LOAD(__ldcs) OW_LOAD(__ldlu) OW_LOAD(__ldcv)
OW_STORE(__stwb) OW_STORE(__stcg) OW_STORE(__stcs) OW_STORE(__stwt)
#undef OW_LOAD
#undef OW_STORE
    // clang-format on
