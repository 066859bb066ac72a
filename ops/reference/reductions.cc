// Reductions, running sums, searching and sorting.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/reference/lines.h"
#include "ops/reference/reference.h"

namespace opwright::ops::reference {
namespace {

template <typename T, typename Function>
Tensor fold_lines(const Tensor& x, uint64_t axes, bool keepdims, DataType dtype,
                  const Function& function) {
  std::vector<decltype(function(std::vector<T>()))> results;
  for (std::vector<T>& line : read_lines<T>(x, axes)) results.push_back(function(std::move(line)));
  return make(reduced_shape(x.dims(), axes, keepdims), dtype, results);
}

template <typename T>
T mean_of(const std::vector<T>& line) {
  return sum_of(line) / static_cast<Long>(line.size());
}

Long smallest_of(std::vector<Long> line) {
  for (Long& value : line) value = -value;
  return -largest_of(line);
}

Long log_sum_exp(std::vector<Long> line) {
  const Long peak = largest_of(line);
  if (!std::isfinite(peak)) return peak;
  for (Long& value : line) value = std::exp(value - peak);
  return peak + std::log(sum_of(line));
}

bool sorts_before(Long a, Long b) { return !std::isnan(a) && (std::isnan(b) || a < b); }

}  // namespace

Tensor reduce(Fold fold, const Tensor& x, uint64_t axes, bool keepdims, DataType dtype) {
  const auto over = [&](auto zero, const auto& function) {
    return fold_lines<decltype(zero)>(x, axes, keepdims, dtype, function);
  };
  switch (fold) {
    case Fold::kMean:
      return is_complex(dtype) ? over(std::complex<Long>(), mean_of<std::complex<Long>>)
                               : over(Long(), mean_of<Long>);
    case Fold::kMax:
      return over(Long(), largest_of);
    case Fold::kMin:
      return over(Long(), smallest_of);
    case Fold::kLogSumExp:
      return over(Long(), log_sum_exp);
    default:
      return with_values_of<Long>(dtype, [&](auto zero) {
        using T = decltype(zero);
        return over(zero, [&](const std::vector<T>& line) {
          return fold == Fold::kSum ? sum_of(line)
                                    : std::accumulate(line.begin(), line.end(), T(1), times<T>);
        });
      });
  }
}

Tensor variance(const Tensor& x, uint64_t axes, bool keepdims, double divisor, DataType dtype) {
  using T = std::complex<Long>;
  return fold_lines<T>(x, axes, keepdims, dtype, [&](const std::vector<T>& line) {
    const T mean = mean_of(line);
    Long squares = 0;
    for (const T& value : line) squares += std::norm(value - mean);
    return squares / divisor;
  });
}

void search(Tensor& positions, const Tensor& x, int axis, bool largest) {
  map_lines<Long>(positions, x, axis, [&](const std::vector<Long>& line) {
    const Long best = largest ? largest_of(line) : smallest_of(line);
    const auto found =
        std::find_if(line.begin(), line.end(), [&](Long v) { return v == best || std::isnan(v); });
    return std::vector<Integer>{found - line.begin()};
  });
}

void cumsum(Tensor& out, const Tensor& x, int axis) {
  with_values_of<Long>(out.dtype(), [&](auto zero) {
    using T = decltype(zero);
    map_lines<T>(out, x, axis, [](std::vector<T> line) {
      T total = 0;
      for (T& value : line) value = total += value;
      return line;
    });
  });
}

void sort_positions(Tensor& positions, const Tensor& x, int axis, bool descending) {
  map_lines<Long>(positions, x, axis, [&](const std::vector<Long>& line) {
    std::vector<int64_t> order(line.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
      return descending ? sorts_before(line[b], line[a]) : sorts_before(line[a], line[b]);
    });
    return std::vector<Integer>(order.begin(), order.begin() + positions.dim(axis));
  });
}

}  // namespace opwright::ops::reference
