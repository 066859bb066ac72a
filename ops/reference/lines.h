// Applies a function to each line of values along some axes.
#pragma once

#include "ops/layout.h"
#include "ops/reference/values.h"

namespace opwright::ops::reference {

// A view with the axes in `axes` moved to the end, so that what they span is consecutive in read().
Tensor with_axes_last(const Tensor& x, uint64_t axes);

// The lines of `x` that span `axes`.
template <typename T>
std::vector<std::vector<T>> read_lines(const Tensor& x, uint64_t axes) {
  const std::vector<T> values = read<T>(with_axes_last(x, axes));
  const int64_t length = reduced_count(x.dims(), axes);
  std::vector<std::vector<T>> lines(count_of(reduced_shape(x.dims(), axes, false)));
  auto next = values.begin();
  for (std::vector<T>& line : lines) {
    line.assign(next, next + length);
    next += length;
  }
  return lines;
}

template <typename T>
void write_lines(const Tensor& out, int axis, const std::vector<std::vector<T>>& lines) {
  std::vector<T> values;
  for (const std::vector<T>& line : lines) values.insert(values.end(), line.begin(), line.end());
  Tensor view = with_axes_last(out, uint64_t{1} << axis);
  write(view, values);
}

// Each line of `out` becomes `function` of the line of `x`.
template <typename T, typename Function>
void map_lines(const Tensor& out, const Tensor& x, int axis, const Function& function) {
  if (out.numel() == 0) return;
  std::vector<decltype(function(std::vector<T>()))> results;
  for (std::vector<T>& line : read_lines<T>(x, uint64_t{1} << axis))
    results.push_back(function(std::move(line)));
  write_lines(out, axis, results);
}

template <typename T>
T sum_of(const std::vector<T>& line) {
  T total = 0;
  for (const T& value : line) total += value;
  return total;
}

// NaN if there is one, and +0 above -0.
Long largest_of(const std::vector<Long>& line);

}  // namespace opwright::ops::reference
