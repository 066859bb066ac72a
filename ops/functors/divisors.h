// gcd and lcm, by the binary algorithm: it needs no division, so it runs in vectors. Results are of
// the operands' magnitudes, and wrap as NumPy's do.
#pragma once

#include "ops/functors/functor.h"

namespace opwright::ops {

// U is an unsigned integer of 32 or 64 bits, or a vector of them.
template <typename U>
struct BinaryGcd {
  // Any value for 0.
  OW_HOST_DEVICE static U trailing_zeros(U x) {
    const U lowest = x & -x;
    if constexpr (std::is_integral_v<U>) {
#ifdef __CUDA_ARCH__
      return (__ffsll(lowest) - 1) & (8 * sizeof(U) - 1);
#else
      return lowest == 0 ? 0 : __builtin_ctzll(lowest);
#endif
    } else {
      // A power of two converts exactly, and its exponent is the answer.
      using Lane = simd::Element<U>;
      constexpr bool kSingle = sizeof(Lane) == 4;
      const auto as_signed = simd::convert<std::make_signed_t<Lane>>(lowest);
      const auto real = simd::convert<std::conditional_t<kSingle, float, double>>(as_signed);
      return ((simd::bit_cast<U>(real) >> (kSingle ? 23 : 52)) + 1) & (kSingle ? 31 : 63);
    }
  }

  BinaryGcd() = default;
  OW_HOST_DEVICE BinaryGcd(U x, U y)
      : twos(trailing_zeros(x | y)), odd(x == 0 ? y : x), rest(x == 0 ? x : y) {
    odd >>= trailing_zeros(odd);
  }

  // Done once `rest` is 0; further steps then change nothing.
  OW_HOST_DEVICE void step() {
    const U other = rest == 0 ? odd : rest >> trailing_zeros(rest);
    const U smaller = other < odd ? other : odd;
    rest = (other < odd ? odd : other) - smaller;
    odd = smaller;
  }

  OW_HOST_DEVICE U gcd() const { return odd << twos; }

  // An exact division by an odd number is a product with its inverse modulo 2^n, and each step of
  // Newton's method doubles that inverse's right bits.
  template <int Bits>
  OW_HOST_DEVICE U lcm(U x, U y) const {
    U inverse = (3 * odd) ^ 2;
    for (int right = 5; right < Bits; right *= 2) inverse *= 2 - odd * inverse;
    return (x >> twos) * inverse * y;
  }

  U twos;
  U odd;
  U rest;
};

template <bool WantsMultiple>
struct Divisors : Functor {
  static constexpr Rule kRule{kIntegers};
  static constexpr int kCost = 32;

  OW_FOR_ANY_T static Wrapping<T> magnitude(T x) {
    if constexpr (std::is_signed_v<T>) return x < 0 ? -Wrapping<T>(x) : Wrapping<T>(x);
    return x;
  }

  template <typename T, typename U>
  OW_HOST_DEVICE static U result(const BinaryGcd<U>& state, U x, U y) {
    return WantsMultiple ? state.template lcm<8 * sizeof(T)>(x, y) : state.gcd();
  }

  OW_FOR_ANY_T T operator()(T x, T y) const {
    BinaryGcd<Wrapping<T>> state(magnitude(x), magnitude(y));
    while (state.rest != 0) state.step();
    return result<T>(state, magnitude(x), magnitude(y));
  }

  // Vectors need shifts by lane, and for 64 bits a conversion that only AVX-512 has.
#if defined(__AVX2__) && !defined(__CUDACC__)
  template <typename T, std::enable_if_t<sizeof(T) <= 4 || simd::kBytes == 64, int> = 0>
  void batch(int64_t count, T* out, const T* x, const T* y) const {
    using U = simd::Vector<Wrapping<T>>;
    constexpr int kWays = 4;  // Each step waits on the one before, so several run side by side.
    constexpr int kLanes = simd::kLanesOf<U>;
    for (int64_t first = 0; first < count; first += kWays * kLanes) {
      const int64_t size = count - first < kWays * kLanes ? count - first : kWays * kLanes;
      Wrapping<T> a[kWays * kLanes] = {};
      Wrapping<T> b[kWays * kLanes] = {};
      for (int64_t i = 0; i < size; ++i) a[i] = magnitude(x[first + i]);
      for (int64_t i = 0; i < size; ++i) b[i] = magnitude(y[first + i]);
      BinaryGcd<U> states[kWays];
      for (int w = 0; w < kWays; ++w)
        states[w] = {simd::load<U>(a + w * kLanes), simd::load<U>(b + w * kLanes)};
      while (simd::any(states[0].rest | states[1].rest | states[2].rest | states[3].rest)) {
        for (int twice = 0; twice < 2; ++twice) {
          for (BinaryGcd<U>& state : states) state.step();
        }
      }
      for (int w = 0; w < kWays; ++w) {
        simd::store(a + w * kLanes, result<T>(states[w], simd::load<U>(a + w * kLanes),
                                              simd::load<U>(b + w * kLanes)));
      }
      for (int64_t i = 0; i < size; ++i) out[first + i] = a[i];
    }
  }
#endif
};
using Gcd = Divisors<false>;
using Lcm = Divisors<true>;

}  // namespace opwright::ops
