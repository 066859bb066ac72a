// Functions that rearrange elements. A result shares memory with its input exactly where Paddle's
// does, since a kernel may write to either.
#include <algorithm>

#include "ops/paddle/function.h"

namespace opwright::paddle_api {
namespace {

// A size of 0 is the input's on that axis, unless the input is empty.
Tensor reshape(const Tensor& x, IntArray wanted) {
  Shape shape = wanted;
  for (int axis = 0; x.numel() != 0 && axis < std::min(shape.size(), x.ndim()); ++axis) {
    if (shape[axis] == 0) shape[axis] = x.dim(axis);
  }
  return ow::reshape(x, shape);
}

Tensor flatten(const Tensor& input, int start_axis, int stop_axis) {
  const Tensor x = at_least_1d(input);
  const int first = x.dims().normalize_axis(start_axis);
  const int last = x.dims().normalize_axis(stop_axis);
  OW_CHECK_VALUE(first <= last, "axis ", start_axis, " comes after axis ", stop_axis);
  return with_axes_merged(x, first, last + 1);
}

// An axis whose size is not 1 stays.
Tensor squeeze(const Tensor& x, IntArray axes) {
  if (axes.size() == 0 || x.ndim() == 0) return ow::squeeze(x);
  std::vector<int64_t> dropped;
  for (const int64_t axis : axes) {
    const int64_t counted = x.dims().normalize_axis(axis);
    if (x.dim(axis) == 1 && std::count(dropped.begin(), dropped.end(), counted) == 0)
      dropped.push_back(counted);
  }
  return ow::squeeze(x, dropped);
}

// Each axis counts in the shape that those before it left.
Tensor unsqueeze(const Tensor& x, IntArray axes) {
  Tensor result = x.as_strided(x.dims(), x.strides());
  for (const int64_t axis : axes) result = ow::unsqueeze(result, axis);
  return result;
}

Tensor real(const Tensor& x) { return ow::real(x); }
Tensor imag(const Tensor& x) { return ow::imag(x); }

Tensor transpose(const Tensor& x, IntArray perm) { return ow::transpose(x, perm); }

Tensor slice(const Tensor& x, IntArray axes, IntArray starts, IntArray ends, IntArray dropped) {
  return ow::squeeze(ow::slice(x, axes, starts, ends), dropped);
}

Tensor strided_slice(const Tensor& x, IntArray axes, IntArray starts, IntArray ends,
                     IntArray steps) {
  return ow::slice(x, axes, starts, ends, steps);
}

Tensor diagonal(const Tensor& x, int offset, int axis1, int axis2) {
  const uint64_t both = Axes({axis1, axis2}).mask(x.dims());
  const int64_t first_row = std::max<int64_t>(-int64_t{offset}, 0);
  const int64_t first_column = std::max(offset, 0);
  const int64_t row_step = x.strides()[x.dims().normalize_axis(axis1)];
  const int64_t column_step = x.strides()[x.dims().normalize_axis(axis2)];
  Shape shape = reduced_shape(x.dims(), both, false);
  Shape strides = reduced_shape(x.strides(), both, false);
  shape.push_back(
      std::max<int64_t>(std::min(x.dim(axis1) - first_row, x.dim(axis2) - first_column), 0));
  strides.push_back(row_step + column_step);
  return x.as_strided(shape, strides, first_row * row_step + first_column * column_step);
}

Tensor diag(const Tensor& x, int offset, double padding) {
  if (x.ndim() > 1) return diagonal(x, offset, 0, 1).clone();
  const int64_t side = x.numel() + std::abs(int64_t{offset});
  Tensor square = ow::full({side, side}, padding, x.dtype(), x.place());
  diagonal(square, offset, 0, 1).copy_(x);
  return square;
}

Tensor trace(const Tensor& x, int offset, int axis1, int axis2) {
  return detail::call_one("sum", diagonal(x, offset, axis1, axis2), -1, false, x.dtype());
}

template <bool Lower>
Tensor triangle(const Tensor& x, int offset) {
  const Tensor border = ow::add(ow::unsqueeze(positions(x.dim(-2)), 1), offset);
  const Tensor kept = (Lower ? ow::less_equal : ow::greater_equal)(positions(x.dim(-1)), border);
  return ow::where(kept, x, false);
}

Tensor expand(const Tensor& x, IntArray shape) { return ow::expand(x, shape).clone(); }

Tensor flip(const Tensor& x, IntArray axes) { return ow::flip(x, axes).clone(); }

Tensor tile(const Tensor& x, IntArray repeats) {
  Shape spread;
  Shape strides;
  Shape shape;
  for (int64_t from_end = std::max<int64_t>(x.ndim(), repeats.size()); from_end > 0; --from_end) {
    const int64_t count = from_end <= repeats.size() ? repeats[repeats.size() - from_end] : 1;
    const bool exists = from_end <= x.ndim();
    spread.push_back(count);
    strides.push_back(0);
    spread.push_back(exists ? x.dim(-from_end) : 1);
    strides.push_back(exists ? x.strides()[x.ndim() - from_end] : 0);
  }
  const Tensor copies = x.as_strided(spread, strides).clone();
  for (int axis = 0; axis < spread.size(); axis += 2)
    shape.push_back(spread[axis] * spread[axis + 1]);
  return copies.view(shape);
}

Tensor repeat_interleave(const Tensor& x, int repeats, int given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  const Tensor spaced = ow::unsqueeze(x, axis + 1);
  const Tensor copies = expanded(spaced, with_size(spaced.dims(), axis + 1, repeats)).clone();
  return copies.view(with_size(x.dims(), axis, x.dim(axis) * repeats));
}

Tensor roll(const Tensor& x, IntArray shifts, IntArray axes) {
  const bool flat = axes.size() == 0;
  OW_CHECK_VALUE(shifts.size() == (flat ? 1 : axes.size()), "shifts ", shifts,
                 " need one entry for each of the axes ", axes);
  Tensor result = flat ? reshaped(x, {x.numel()}) : x;
  for (int64_t i = 0; i < shifts.size(); ++i) {
    const int axis = result.dims().normalize_axis(flat ? 0 : axes[i]);
    const int64_t size = result.dim(axis);
    const int64_t moved = size == 0 ? 0 : (shifts[i] % size + size) % size;
    result = ow::concat(
        {narrowed(result, axis, size - moved, moved), narrowed(result, axis, 0, size - moved)},
        axis);
  }
  return reshaped(result, x.dims());
}

Tensor pad(const Tensor& x, IntArray paddings, Scalar value) {
  OW_CHECK_VALUE(paddings.size() == 2 * x.ndim(), "paddings ", paddings,
                 " need two entries for each axis of shape ", x.dims());
  Shape shape = x.dims();
  for (int64_t i = 0; i < paddings.size(); ++i) {
    OW_CHECK_VALUE(paddings[i] >= 0 && paddings[i] <= INT32_MAX, "paddings ", paddings,
                   " are out of range");
    shape[i / 2] += paddings[i];
  }
  Tensor padded = ow::full(shape, value, x.dtype(), x.place());
  Tensor inside = padded;
  for (int axis = 0; axis < x.ndim(); ++axis)
    inside = narrowed(inside, axis, paddings[2 * axis], x.dim(axis));
  inside.copy_(x);
  return padded;
}

std::vector<Tensor> copies_of(std::vector<Tensor> views) {
  for (Tensor& view : views) view = view.clone();
  return views;
}

std::vector<Tensor> split(const Tensor& x, IntArray sections, int64_t axis) {
  return copies_of(call_builtin("split", x, sections, axis));
}

std::vector<Tensor> unbind(const Tensor& x, int axis) {
  std::vector<Tensor> parts;
  parts.reserve(x.dim(axis));
  for (int64_t i = 0; i < x.dim(axis); ++i) {
    parts.push_back(ow::squeeze(narrowed(x, x.dims().normalize_axis(axis), i, 1), axis));
  }
  return parts;
}

std::vector<Tensor> unstack(const Tensor& x, int axis) { return copies_of(unbind(x, axis)); }

std::vector<Tensor> meshgrid(const std::vector<Tensor>& lines) {
  Shape shape;
  for (const Tensor& line : lines) shape.push_back(line.numel());
  std::vector<Tensor> grids;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Shape along = reduced_shape(shape, ~(uint64_t{1} << axis), true);
    grids.push_back(expanded(reshaped(lines[axis], along), shape).clone());
  }
  return grids;
}

Tensor shape(const Tensor& x) {
  Tensor sizes = ow::empty({x.ndim()}, DataType::INT32);
  std::copy(x.dims().begin(), x.dims().end(), sizes.data<int32_t>());
  return sizes;
}

OW_PADDLE_VIEW(reshape);
OW_PADDLE_VIEW(flatten);
OW_PADDLE_VIEW(squeeze);
OW_PADDLE_VIEW(unsqueeze);
OW_PADDLE_VIEW(transpose);
OW_PADDLE_VIEW(slice);
OW_PADDLE_VIEW(strided_slice);
OW_PADDLE_VIEW(diagonal);
OW_PADDLE_VIEW(unbind);
OW_PADDLE_VIEW(real);
OW_PADDLE_VIEW(imag);
OW_PADDLE_FUNCTION(diag);
OW_PADDLE_FUNCTION(trace);
OW_PADDLE_CPU_FUNCTION_AS(tril, triangle<true>);
OW_PADDLE_CPU_FUNCTION_AS(triu, triangle<false>);
OW_PADDLE_FUNCTION(expand);
OW_PADDLE_FUNCTION(flip);
OW_PADDLE_FUNCTION(tile);
OW_PADDLE_FUNCTION(repeat_interleave);
OW_PADDLE_FUNCTION(roll);
OW_PADDLE_FUNCTION(pad);
OW_PADDLE_FUNCTION(split).Alias("split_with_num");
OW_PADDLE_FUNCTION(unstack);
OW_PADDLE_FUNCTION(meshgrid);
OW_PADDLE_FUNCTION(shape);

}  // namespace
}  // namespace opwright::paddle_api
