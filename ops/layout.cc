#include "ops/layout.h"

#include <algorithm>

namespace opwright::ops {
namespace {

// Cuts both shapes into groups of axes with equal element counts. A view exists if each group of
// `x` is walked with one stride.
bool find_view_strides(const Tensor& x, const Shape& shape, Shape& strides) {
  int source = x.ndim() - 1;
  int64_t left = 1;  // elements of the current group that no new axis covers yet
  int64_t step = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    for (; left % shape[axis] != 0; --source) {
      if (x.dims()[source] == 1) continue;
      if (left == 1) step = x.strides()[source];
      if (x.strides()[source] != step * left) return false;
      left *= x.dims()[source];
    }
    strides[axis] = step;
    step *= shape[axis];
    left /= shape[axis];
  }
  return true;
}

}  // namespace

int64_t count_of(Dims shape, int begin, int end) {
  int64_t count = 1;
  for (int axis = begin; axis < (end < 0 ? shape.size() : end); ++axis) count *= shape[axis];
  return count;
}

Tensor reshaped(const Tensor& x, const Shape& shape) {
  Shape strides = shape;
  if (!x.is_contiguous() && find_view_strides(x, shape, strides))
    return x.as_strided(shape, strides);
  return x.contiguous().view(shape);
}

Tensor around_axis(const Tensor& x, int axis) {
  return reshaped(x, {count_of(x.dims(), 0, axis), x.dims()[axis], count_of(x.dims(), axis + 1)});
}

Tensor expanded(const Tensor& x, const Shape& shape) {
  const int added = shape.size() - x.ndim();
  bool fits = added >= 0;
  Shape strides;
  for (int axis = 0; fits && axis < shape.size(); ++axis) {
    const bool repeated = axis < added || x.dims()[axis - added] == 1;
    fits = repeated || x.dims()[axis - added] == shape[axis];
    strides.push_back(repeated ? 0 : x.strides()[axis - added]);
  }
  OW_CHECK_VALUE(fits, "shape ", x.dims(), " does not broadcast to ", shape);
  return x.as_strided(shape, strides);
}

Tensor narrowed(const Tensor& x, int axis, int64_t begin, int64_t length) {
  return x.as_strided(with_size(x.dims(), axis, length), x.strides(), begin * x.strides()[axis]);
}

Tensor swap_last_axes(const Tensor& x) {
  Shape shape = x.dims();
  Shape strides = x.strides();
  std::swap(shape[x.ndim() - 1], shape[x.ndim() - 2]);
  std::swap(strides[x.ndim() - 1], strides[x.ndim() - 2]);
  return x.as_strided(shape, strides);
}

Shape broadcast_shapes(std::initializer_list<Dims> shapes) {
  Shape result;
  for (const Dims shape : shapes) {
    const Shape so_far = result;
    OW_CHECK_VALUE(result.broadcast_with(shape), "shapes ", so_far, ", ", shape,
                   " do not broadcast; counted from the last axis, sizes must be equal or 1");
  }
  return result;
}

Shape with_size(Dims shape, int axis, int64_t size) {
  Shape changed = shape;
  changed[axis] = size;
  return changed;
}

Shape reduced_shape(Dims shape, uint64_t mask, bool keepdims) {
  Shape result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const bool reduced = (mask >> axis & 1) != 0;
    if (!reduced || keepdims) result.push_back(reduced ? 1 : shape[axis]);
  }
  return result;
}

int64_t reduced_count(Dims shape, uint64_t mask) {
  return count_of(reduced_shape(shape, ~mask, false));
}

}  // namespace opwright::ops
