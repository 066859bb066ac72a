// float16 and bfloat16: storage types that compute in float and round to nearest even.
#pragma once

#include <opwright/attributes.h>

#include <cstdint>
#include <type_traits>

// <limits> would add a tenth to every build, and only those who include it can use what we add to
// it.
#ifdef __GLIBCXX__
namespace std {
template <typename T>
struct numeric_limits;  // NOLINT(bugprone-std-namespace-modification)
}
#else
#include <limits>
#endif

namespace opwright {
namespace detail {

// Names CUDA's own halves, once <paddle/extension.h> has defined it.
template <int>
struct CudaTypes;

template <typename To, typename From>
OW_HOST_DEVICE inline To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

// The conversions select and never branch, so that loops over them vectorise.
struct Float16Format {
  static constexpr int kFractionBits = 10;

#if defined(__CUDA_ARCH__) && !defined(OW_SIMULATED)
  OW_HOST_DEVICE static uint16_t encode(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
  }

  OW_HOST_DEVICE static float decode(uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
#else
  OW_HOST_DEVICE static uint16_t encode(float value) {
    const auto bits = bit_cast<uint32_t>(value);
    const uint32_t size = bits & 0x7fffffffU;
    // Adding 0.5 leaves a subnormal's rounded fraction in the low bits.
    const uint32_t subnormal = bit_cast<uint32_t>(bit_cast<float>(size) + 0.5F) - 0x3f000000U;
    const uint32_t normal = (size - 0x38000000U + 0xfffU + ((size >> 13) & 1U)) >> 13;
    uint32_t result = size < 0x38800000U ? subnormal : normal;
    result = size >= 0x47800000U ? 0x7c00U : result;
    result = size > 0x7f800000U ? 0x7e00U | ((size >> 13) & 0x3ffU) : result;
    return static_cast<uint16_t>(result | ((bits >> 16) & 0x8000U));
  }

  OW_HOST_DEVICE static float decode(uint16_t bits) {
    const uint32_t size = bits & 0x7fffU;
    const auto subnormal =
        bit_cast<uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
    const uint32_t normal = (size << 13) + (size >= 0x7c00U ? 0x70000000U : 0x38000000U);
    return bit_cast<float>((size < 0x400U ? subnormal : normal) | ((bits & 0x8000U) << 16));
  }
#endif
};

struct BFloat16Format {
  static constexpr int kFractionBits = 7;

  OW_HOST_DEVICE static uint16_t encode(float value) {
    const auto bits = bit_cast<uint32_t>(value);
    const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
    const uint32_t rounded = is_nan ? bits | 0x400000U : bits + 0x7fffU + ((bits >> 16) & 1U);
    return static_cast<uint16_t>(rounded >> 16);
  }

  OW_HOST_DEVICE static float decode(uint16_t bits) {
    return bit_cast<float>(static_cast<uint32_t>(bits) << 16);
  }
};

// Rounds to odd, so that a second rounding to fewer bits gives what a single one would.
OW_HOST_DEVICE inline float narrow_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double back = nearest;
  const bool inexact = back < value || back > value;
  const bool overshot = value < 0 ? back < value : back > value;
  return bit_cast<float>((bit_cast<uint32_t>(nearest) - (overshot ? 1U : 0U)) |
                         (inexact ? 1U : 0U));
}

}  // namespace detail

template <typename Format>
struct Half {
  static constexpr int kFractionBits = Format::kFractionBits;

  uint16_t x;  // the bits

  Half() = default;
  OW_HOST_DEVICE explicit Half(float value) : x(Format::encode(value)) {}
  OW_HOST_DEVICE explicit Half(double value) : Half(detail::narrow_to_odd(value)) {}
  // From the other half, CUDA's, an enum or a long double.
  template <typename Other, std::enable_if_t<!std::is_integral_v<Other>, int> = 0,
            typename = decltype(static_cast<float>(std::declval<const Other&>()))>
  OW_HOST_DEVICE explicit Half(const Other& value) : Half(static_cast<float>(value)) {}
  // Implicit, which makes `h < 0 ? 0 : h` ambiguous. Otherwise it would truncate h to an int.
  template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  OW_HOST_DEVICE Half(Integer value) : Half(static_cast<double>(value)) {}

  template <typename Number, typename = decltype(static_cast<float>(std::declval<Number>()))>
  OW_HOST_DEVICE Half& operator=(Number value) {
    x = Half(value).x;
    return *this;
  }
  OW_HOST_DEVICE operator float() const { return Format::decode(x); }
  template <int Late = 0>
  OW_HOST_DEVICE auto to_half() const {
    return typename detail::CudaTypes<Late>::Float16(Format::decode(x));
  }
  template <int Late = 0>
  OW_HOST_DEVICE auto to_nv_bfloat16() const {
    return typename detail::CudaTypes<Late>::BFloat16(Format::decode(x));
  }

  OW_HOST_DEVICE Half operator-() const { return from_bits(x ^ 0x8000U); }

  OW_HOST_DEVICE static constexpr Half from_bits(uint16_t bits) {
    Half half{};
    half.x = bits;
    return half;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): `op` is an operator
#define OW_HALF_OPERATOR(op)                                                        \
  template <typename Format>                                                        \
  OW_HOST_DEVICE Half<Format> operator op(Half<Format> a, Half<Format> b) {         \
    return Half<Format>(static_cast<float>(a) op static_cast<float>(b));            \
  }                                                                                 \
  template <typename Format, typename Other>                                        \
  OW_HOST_DEVICE Half<Format>& operator op## = (Half<Format> & a, const Other& b) { \
    return a = Half<Format>(static_cast<float>(a) op b);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
OW_HALF_OPERATOR(+)
OW_HALF_OPERATOR(-)
OW_HALF_OPERATOR(*)
OW_HALF_OPERATOR(/)
#undef OW_HALF_OPERATOR

using float16 = Half<detail::Float16Format>;
using bfloat16 = Half<detail::BFloat16Format>;

}  // namespace opwright

// Without this, code that is generic in its element type would get zeros for every limit.
template <typename Format>
struct std::numeric_limits<opwright::Half<Format>>  // NOLINT(bugprone-std-namespace-*)
    : std::numeric_limits<decltype(Format::decode(0))> {
 private:
  using Half = opwright::Half<Format>;
  static constexpr int kFraction = Format::kFractionBits;
  static constexpr int kBias = (1 << (14 - kFraction)) - 1;
  static constexpr int kInfinity = (2 * kBias + 1) << kFraction;

 public:
  static constexpr bool is_iec559 = false;
  static constexpr int digits = kFraction + 1;
  static constexpr int digits10 = kFraction * 301 / 1000;
  static constexpr int max_digits10 = digits * 301 / 1000 + 2;
  static constexpr int min_exponent = 2 - kBias;
  static constexpr int max_exponent = kBias + 1;
  static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;
  static constexpr int max_exponent10 = max_exponent * 301 / 1000;

  OW_HOST_DEVICE static constexpr Half min() { return Half::from_bits(1 << kFraction); }
  OW_HOST_DEVICE static constexpr Half max() { return Half::from_bits(kInfinity - 1); }
  OW_HOST_DEVICE static constexpr Half lowest() {
    return Half::from_bits(0x8000 | (kInfinity - 1));
  }
  OW_HOST_DEVICE static constexpr Half epsilon() {
    return Half::from_bits((kBias - kFraction) << kFraction);
  }
  OW_HOST_DEVICE static constexpr Half round_error() {
    return Half::from_bits((kBias - 1) << kFraction);
  }
  OW_HOST_DEVICE static constexpr Half infinity() { return Half::from_bits(kInfinity); }
  OW_HOST_DEVICE static constexpr Half quiet_NaN() {
    return Half::from_bits(kInfinity | 1 << (kFraction - 1));
  }
  OW_HOST_DEVICE static constexpr Half signaling_NaN() { return Half::from_bits(kInfinity | 1); }
  OW_HOST_DEVICE static constexpr Half denorm_min() { return Half::from_bits(1); }
};
