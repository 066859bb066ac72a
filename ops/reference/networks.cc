// Matrix products, convolution, softmax and the norms.
#include <cmath>

#include "ops/reference/lines.h"
#include "ops/reference/reference.h"

namespace opwright::ops::reference {
namespace {

using Line = std::vector<Long>;

constexpr uint64_t kColumns = 2;  // the axis mask of a matrix's rows

Long dot(const Line& a, const Line& b) {
  Long total = 0;
  for (size_t i = 0; i < a.size(); ++i) total += a[i] * b[i];
  return total;
}

// Standardises `row`, and returns what it was divided by.
Long standardise(Line& row, double epsilon, bool centred) {
  const Long mean = centred ? sum_of(row) / row.size() : 0;
  for (Long& value : row) value -= mean;
  const Long spread = std::sqrt(dot(row, row) / row.size() + epsilon);
  for (Long& value : row) value /= spread;
  return spread;
}

Long window_sum(const Convolution& c, const double* planes, const double* filter, int64_t row,
                int64_t column) {
  Long total = 0;
  for (int64_t channel = 0; channel < c.channels; ++channel) {
    for (int64_t i = 0; i < c.down.kernel; ++i) {
      for (int64_t j = 0; j < c.across.kernel; ++j) {
        const int64_t y = row * c.down.stride + i * c.down.dilation - c.down.padding;
        const int64_t x = column * c.across.stride + j * c.across.dilation - c.across.padding;
        const bool inside = y >= 0 && y < c.down.input && x >= 0 && x < c.across.input;
        total += Long{*filter++} *
                 (inside ? planes[(channel * c.down.input + y) * c.across.input + x] : 0);
      }
    }
  }
  return total;
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, const Shape& shape, DataType dtype) {
  if (count_of(shape) == 0) return Tensor::allocate(shape, dtype, CPUPlace());
  const int last = shape.size() - 1;
  const int64_t rows = shape[last - 1];
  const int64_t columns = shape[last];
  const int64_t depth = a.dim(-1);
  return with_values_of<Long>(dtype, [&](auto zero) {
    using T = decltype(zero);
    const std::vector<T> left = read<T>(expanded(a, with_size(shape, last, depth)));
    const std::vector<T> right =
        read<T>(swap_last_axes(expanded(b, with_size(shape, last - 1, depth))));
    std::vector<T> sums(count_of(shape));
    for (size_t i = 0; i < sums.size(); ++i) {
      const size_t row = i / columns;
      const size_t column = row / rows * columns + i % columns;
      T total = 0;
      for (int64_t k = 0; k < depth; ++k)
        total += times(left[row * depth + k], right[column * depth + k]);
      sums[i] = total;
    }
    return make(shape, dtype, sums);
  });
}

void conv2d(Tensor& out, const Convolution& geometry, const Tensor& x, const Tensor& weight,
            const Tensor& bias) {
  auto* next = out.data<double>();
  for (int64_t image = 0; image < geometry.images; ++image) {
    for (int64_t filter = 0; filter < out.dim(1); ++filter) {
      const int64_t first_channel =
          image * x.dim(1) + filter / geometry.filters * geometry.channels;
      const double* planes = x.data<double>() + first_channel * count_of(x.dims(), 2);
      const double* taps = weight.data<double>() + filter * count_of(weight.dims(), 1);
      for (int64_t i = 0; i < count_of(out.dims(), 2); ++i) {
        const Long total = window_sum(geometry, planes, taps, i / out.dim(3), i % out.dim(3));
        *next++ = static_cast<double>(total + (bias.defined() ? bias.data<double>()[filter] : 0));
      }
    }
  }
}

void softmax(Tensor& out, const Tensor& x, int axis, bool logarithm) {
  map_lines<Long>(out, x, axis, [&](Line line) {
    const Long peak = largest_of(line);
    Long total = 0;
    for (const Long value : line) total += std::exp(value - peak);
    for (Long& value : line)
      value = logarithm ? value - peak - std::log(total) : std::exp(value - peak) / total;
    return line;
  });
}

Tensor softmax_grad(const Tensor& y, const Tensor& out_grad, int axis, bool logarithm) {
  if (y.numel() == 0) return cast(y, y.dtype());
  const std::vector<Line> outputs = read_lines<Long>(y, uint64_t{1} << axis);
  auto output = outputs.begin();
  Tensor x_grad = Tensor::allocate(y.dims(), y.dtype(), CPUPlace());
  map_lines<Long>(x_grad, out_grad, axis, [&](Line g) {
    const Line& p = *output++;
    const Long total = logarithm ? sum_of(g) : dot(g, p);
    for (size_t i = 0; i < g.size(); ++i)
      g[i] = logarithm ? g[i] - std::exp(p[i]) * total : p[i] * (g[i] - total);
    return g;
  });
  return x_grad;
}

void normalise(Tensor& out, const Tensor& x, const Tensor& weight, const Tensor& bias,
               double epsilon, bool centred) {
  const Line scales = read<Long>(weight);
  const Line shifts = bias.defined() ? read<Long>(bias) : Line(scales.size(), -0.0L);
  map_lines<Long>(out, x, 1, [&](Line row) {
    standardise(row, epsilon, centred);
    for (size_t i = 0; i < row.size(); ++i) row[i] = row[i] * scales[i] + shifts[i];
    return row;
  });
}

void norm_grad(Tensor& x_grad, Tensor& weight_terms, const Tensor& x, const Tensor& out_grad,
               const Tensor& weight, double epsilon, bool centred) {
  if (x.numel() == 0) return;
  const Line scales = read<Long>(weight);
  std::vector<Line> rows = read_lines<Long>(x, kColumns);
  std::vector<Line> terms = read_lines<Long>(out_grad, kColumns);
  for (size_t r = 0; r < rows.size(); ++r) {
    Line& row = rows[r];
    const Long spread = standardise(row, epsilon, centred);
    Line g = terms[r];
    for (size_t i = 0; i < row.size(); ++i) {
      terms[r][i] *= row[i];
      g[i] *= scales[i];
    }
    const Long shift = centred ? sum_of(g) / g.size() : 0;
    const Long along = dot(g, row) / g.size();
    for (size_t i = 0; i < row.size(); ++i) row[i] = (g[i] - shift - row[i] * along) / spread;
  }
  write_lines(x_grad, 1, rows);
  write_lines(weight_terms, 1, terms);
}

}  // namespace opwright::ops::reference
