// Sums over a dense row, for the ops that normalise one.
#pragma once

#include <opwright/simd.h>

namespace opwright::ops {

// The sum of term(i, count) over vectors that start at i and have `count` lanes in the row. Lanes
// add a few terms each, and double precision carries the rest.
template <typename T, typename Term>
[[gnu::always_inline]] inline double sum_of_vectors(int64_t length, const Term& term) {
  using V = simd::Vector<T>;
  constexpr int64_t kLanes = simd::kLanes<T>;
  constexpr int64_t kBlock = 16 * kLanes;
  const int64_t whole = length / kLanes * kLanes;
  double total = 0;
  for (int64_t begin = 0; begin < whole; begin += kBlock) {
    V lanes{};
    for (int64_t i = begin; i < simd::min(begin + kBlock, whole); i += kLanes)
      lanes += term(i, kLanes);
    total += simd::sum(lanes);
  }
  if (whole == length) return total;
  const auto inside = simd::lane_numbers<V>() < static_cast<int32_t>(length - whole);
  return total + simd::sum(inside ? term(whole, length - whole) : V{});
}

// The sum of function(row[i]...), where `function` takes vectors.
template <typename T, typename Function, typename... Rest>
double row_sum(int64_t length, const Function& function, const T* row, const Rest*... rest) {
  using V = simd::Vector<T>;
  return sum_of_vectors<T>(length, [&](int64_t i, int64_t count) {
    return function(simd::load_first<V>(row + i, count), simd::load_first<V>(rest + i, count)...);
  });
}

}  // namespace opwright::ops
