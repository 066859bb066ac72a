// Opt-in: casts one element, as `Tensor::cast` does, on the host and on a GPU.
#pragma once

#include <opwright/dtype.h>

namespace opwright {
namespace detail {

template <typename To, typename From>
OW_HOST_DEVICE To saturate(From value) {
  constexpr auto kHighest =
      static_cast<To>(~uint64_t{0} >> (64 - 8 * sizeof(To) + std::is_signed_v<To>));
  constexpr auto kLowest = static_cast<From>(static_cast<To>(~kHighest));
  constexpr From kPastHighest = static_cast<From>((kHighest >> 1) + 1) * 2;
  const From inside =
      value > kLowest ? (value < kPastHighest ? value : 0) : (value < 1 ? kLowest : 0);
  return value >= kPastHighest ? kHighest : static_cast<To>(inside);
}

// Keeps what a double cannot hold as a sticky bit, so that rounding further is still correct.
template <typename Integer>
OW_HOST_DEVICE double widen_to_odd(Integer value) {
  const Integer sticky = (value & ~Integer{0x7ff}) | ((value & 0x7ff) != 0 ? 0x800 : 0);
  const auto nearest = static_cast<double>(value);
  return nearest < 0x1p53 && nearest > -0x1p53 ? nearest : static_cast<double>(sticky);
}

}  // namespace detail

// A real becomes an integer by truncation, and saturates.
template <typename To, typename From>
OW_HOST_DEVICE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_half(dtype_of<From>)) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{0};
  } else if constexpr (is_complex(dtype_of<From>) && !is_complex(dtype_of<To>)) {
    return convert<To>(value.real);
  } else if constexpr (is_complex(dtype_of<To>) && !is_complex(dtype_of<From>)) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return detail::saturate<To>(value);
  } else if constexpr (is_half(dtype_of<To>) && std::is_integral_v<From> && sizeof(From) == 8) {
    return To(detail::widen_to_odd(value));
  } else if constexpr (is_half(dtype_of<To>) && std::is_integral_v<From> && sizeof(From) < 4) {
    return To(static_cast<float>(value));
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

}  // namespace opwright
