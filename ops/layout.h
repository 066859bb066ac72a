// Views, and arithmetic on shapes.
#pragma once

#include <opwright/tensor.h>

#include <initializer_list>

namespace opwright::ops {

int64_t count_of(Dims shape, int begin = 0, int end = -1);

// A view where the strides allow one, and else a copy. The element counts must agree.
Tensor reshaped(const Tensor& x, const Shape& shape);
// As (everything before `axis`, `axis`, everything after).
Tensor around_axis(const Tensor& x, int axis);
// Throws unless `x` broadcasts to `shape`.
Tensor expanded(const Tensor& x, const Shape& shape);
Tensor narrowed(const Tensor& x, int axis, int64_t begin, int64_t length);
Tensor swap_last_axes(const Tensor& x);

// Throws unless the shapes broadcast.
Shape broadcast_shapes(std::initializer_list<Dims> shapes);

Shape with_size(Dims shape, int axis, int64_t size);
// What is left of `shape` once the axes in `mask` are reduced.
Shape reduced_shape(Dims shape, uint64_t mask, bool keepdims);
// How many elements each result of that reduction covers.
int64_t reduced_count(Dims shape, uint64_t mask);

}  // namespace opwright::ops
