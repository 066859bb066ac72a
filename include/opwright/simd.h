// Opt-in: the compiler's vector types at the target's full width, for CPU loops that do not
// vectorise by themselves. They take the usual operators; a comparison gives lanes of 0 or -1, and
// `mask ? a : b` selects by lane.
#pragma once

#include <opwright/half.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace opwright::simd {

#if defined(__AVX512F__)
inline constexpr int kBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kBytes = 32;
#else
inline constexpr int kBytes = 16;
#endif

template <typename T>
inline constexpr int kLanes = kBytes / sizeof(T);

template <typename T, int Lanes>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
  typedef T type __attribute__((vector_size(Lanes * sizeof(T))));
};
template <typename T, int Lanes = kLanes<T>>
using Vector = typename VectorOf<T, Lanes>::type;

template <typename V>
using Element = std::decay_t<decltype(std::declval<V>()[0])>;
template <typename V>
inline constexpr int kLanesOf = sizeof(V) / sizeof(Element<V>);
template <typename V>
using Mask = decltype(std::declval<V>() < std::declval<V>());
// Unsigned lanes of the same width.
template <typename V>
using Bits = Vector<std::make_unsigned_t<Element<Mask<V>>>, kLanesOf<V>>;

using detail::bit_cast;

template <typename V>
V splat(Element<V> value) {
  return value - V{};  // Unlike a sum, this keeps the sign of zero.
}

template <typename V>
V load(const void* from) {
  V vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

#if defined(__AVX512BW__) && !defined(__CUDACC__)
#define OW_HAS_BYTE_MASKS  // Assembly, since <immintrin.h> would triple the time of a build.
#endif

// The first `count` lanes, and `padding` in the rest. It reads nothing past them.
template <typename V>
V load_first(const void* from, int64_t count, Element<V> padding = 0) {
  if (count == kLanesOf<V>) return load<V>(from);
  V vector = splat<V>(padding);
#ifdef OW_HAS_BYTE_MASKS
  const uint64_t bytes = (uint64_t{1} << count * sizeof(Element<V>)) - 1;
  __asm__("vmovdqu8 (%1), %0%{%2%}" : "+v"(vector) : "r"(from), "Yk"(bytes) : "memory");
#else
  __builtin_memcpy(&vector, from, count * sizeof(Element<V>));
#endif
  return vector;
}

// Writes the first `count` lanes.
template <typename V>
void store(void* to, V vector, int64_t count = kLanesOf<V>) {
  if (count == kLanesOf<V>) {
    __builtin_memcpy(to, &vector, sizeof vector);
    return;
  }
#ifdef OW_HAS_BYTE_MASKS
  const uint64_t bytes = (uint64_t{1} << count * sizeof(Element<V>)) - 1;
  __asm__ volatile("vmovdqu8 %0, (%1)%{%2%}" : : "v"(vector), "r"(to), "Yk"(bytes) : "memory");
#else
  const V copy = vector;  // Taking the address of the original would keep it out of registers.
  __builtin_memcpy(to, &copy, count * sizeof(Element<V>));
#endif
}

#undef OW_HAS_BYTE_MASKS

// The lanes' numbers: 0, 1, 2, ...
template <typename V>
Mask<V> lane_numbers() {
  Mask<V> numbers{};
  for (int i = 0; i < kLanesOf<V>; ++i) numbers[i] = static_cast<Element<Mask<V>>>(i);
  return numbers;
}

template <typename T, typename V>
Vector<T, kLanesOf<V>> convert(V vector) {
  return __builtin_convertvector(vector, Vector<T, kLanesOf<V>>);
}

// Both give `b` if either is NaN.
template <typename V>
V max(V a, V b) {
  return a > b ? a : b;
}
template <typename V>
V min(V a, V b) {
  return a < b ? a : b;
}

// Of floating-point lanes.
template <typename V>
V abs(V vector) {
  return bit_cast<V>(bit_cast<Bits<V>>(vector) & (~Bits<V>{} >> 1));
}

// Applies a scalar function by lane. The compiler uses one instruction where there is one.
template <typename Function, typename V, typename... Rest>
V map(const Function& function, V first, Rest... rest) {
  struct Lanes {
    Element<V> at[kLanesOf<V>];
  };
  const auto apply = [&](Lanes result, auto... others) {
#if !defined(__CUDACC__) && !defined(__clang__)
#pragma GCC unroll 1  // Unrolled first, the loop would not be vectorised.
#endif
    for (int i = 0; i < kLanesOf<V>; ++i) result.at[i] = function(result.at[i], others.at[i]...);
    return bit_cast<V>(result);
  };
  return apply(bit_cast<Lanes>(first), bit_cast<Lanes>(rest)...);
}

// out[i] = function(in[i]...), a vector at a time. The tail is padded with ones to a whole vector,
// so an element's bits never depend on its position.
template <typename T, typename Function, typename... In>
void transform(int64_t count, T* out, const Function& function, const In*... in) {
  using V = Vector<T>;
  static_assert(std::is_same_v<std::decay_t<decltype(function(load<V>(in)...))>, V>,
                "a functor that takes vectors must return one of the same type; turn a comparison "
                "into numbers with ?:");
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) store(out + i, V(function(load<V>(in + i)...)));
  if (i < count) store(out + i, V(function(load_first<V>(in + i, count - i, 1)...)), count - i);
}

template <int First, typename V, size_t... I>
Vector<Element<V>, sizeof...(I)> some_lanes(V vector, std::index_sequence<I...> /*lanes*/) {
#if defined(__clang__) || (__GNUC__ >= 12 && !defined(__CUDACC__))
  return __builtin_shufflevector(vector, vector, (First + I)...);
#else
  return Vector<Element<V>, sizeof...(I)>{vector[First + I]...};
#endif
}

// Combines the lanes by halves. `combine` is called with ever narrower vectors.
template <typename V, typename Combine>
Element<V> reduce(V vector, const Combine& combine) {
  if constexpr (kLanesOf<V> == 1) {
    return vector[0];
  } else {
    constexpr auto kHalf = std::make_index_sequence<kLanesOf<V> / 2>();
    const auto low = some_lanes<0>(vector, kHalf);
    return reduce(decltype(low)(combine(low, some_lanes<kLanesOf<V> / 2>(vector, kHalf))), combine);
  }
}

template <typename V>
Element<V> sum(V vector) {
  return reduce(vector, [](auto a, auto b) { return a + b; });
}
template <typename V>
Element<V> largest(V vector) {
  return reduce(vector, [](auto a, auto b) { return max(a, b); });
}
// Whether any bit is set.
template <typename V>
bool any(V vector) {
  using Words = Vector<uint64_t, sizeof(V) / 8>;
  return reduce(bit_cast<Words>(vector), [](auto a, auto b) { return a | b; }) != 0;
}

// The lowest lane of a mask that is set. There must be one.
template <typename M>
int first(M mask) {
  return kLanesOf<M> - static_cast<int>(largest(M(mask & (kLanesOf<M> - lane_numbers<M>()))));
}

}  // namespace opwright::simd
