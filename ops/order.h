// Maps elements to unsigned keys of their own size that sort as the elements do, with NaN highest
// and both zeros alike. Searching and sorting then need no floating-point code.
#pragma once

#include <opwright/dispatch.h>
#include <opwright/simd.h>

namespace opwright::ops {

template <typename T>
using KeyOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename T>
struct Order {
  using Key = KeyOf<T>;
  static constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  static constexpr Key kHighest = static_cast<Key>(~Key{0});

  // Of one element's bits, or a vector of them. `flip` is 0, or all ones to reverse the order. NaN
  // is highest either way if `nan_wins`.
  template <typename K>
  static K key(K bits, Key flip, bool nan_wins = false) {
    if constexpr (std::is_same_v<T, bool>) {
      return (bits != 0 ? K{} + 1 : K{}) ^ flip;
    } else if constexpr (std::is_integral_v<T>) {
      return bits ^ static_cast<Key>((std::is_signed_v<T> ? kSign : 0) ^ flip);
    } else {
      constexpr int kFraction = fraction_bits();
      constexpr Key kInfinity = (kSign - 1) >> kFraction << kFraction;
      const K size = bits & static_cast<Key>(~kSign);
      const K rank = bits >= kSign ? kSign - size : kSign + size;
      const Key nan = nan_wins ? kHighest : kHighest ^ flip;
      return size > kInfinity ? K{} + nan : rank ^ flip;
    }
  }

  static constexpr int fraction_bits() {
    if constexpr (std::is_class_v<T>) {
      return T::kFractionBits;
    } else {
      return sizeof(T) == 4 ? 23 : 52;
    }
  }
};

}  // namespace opwright::ops

#define OW_ORDERED_TYPES(X, ...) X(bool, __VA_ARGS__) OW_REAL_TYPES(X, __VA_ARGS__)
