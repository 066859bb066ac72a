// Ops that read or write at integer positions along an axis.
#include <opwright/promotion.h>

#include <algorithm>
#include <cstring>

#include "ops/bits.h"
#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// Dense and int64. Throws unless each lies in [-size, size).
Tensor checked_indices(const Tensor& indices, const Tensor& x, int axis) {
  require_kind(indices, "indices", kIntegers);
  Tensor dense = as_dtype(indices, DataType::INT64).contiguous();
  // A huge uint64 has wrapped to a negative number, which must not count from the end.
  const bool natural = is_unsigned(indices.dtype());
  const uint64_t below = natural ? 0 : x.dim(axis);
  const auto is_outside = [below, span = below + x.dim(axis)](uint64_t index) {
    return index + below >= span;
  };
  const auto* values = static_cast<const uint64_t*>(dense.data());
  parallel_for(dense.numel(), [&](int64_t begin, int64_t end) {
    uint64_t outside = 0;
    for (int64_t i = begin; i < end; ++i) outside |= is_outside(values[i]) ? 1 : 0;
    if (outside == 0) return;
    const uint64_t index = *std::find_if(values, values + end, is_outside);
    OW_CHECK_VALUE(false, "index ", natural ? Scalar(index) : Scalar(static_cast<int64_t>(index)),
                   " is out of range for axis ", axis, " of shape ", x.dims());
  });
  return dense;
}

// A tensor of shape (outer, axis, inner).
template <typename T>
struct Grid {
  explicit Grid(const Tensor& tensor)
      : data(static_cast<T*>(tensor.header().data)),
        size(tensor.dims()[1]),
        outer_step(tensor.strides()[0]),
        step(tensor.strides()[1]),
        inner_step(tensor.strides()[2]) {}

  // A negative position counts from the end.
  T& at(int64_t outer, int64_t position, int64_t inner) const {
    return data[outer * outer_step + (position < 0 ? position + size : position) * step +
                inner * inner_step];
  }

  T* data;
  int64_t size;
  int64_t outer_step;
  int64_t step;
  int64_t inner_step;
};

template <typename T>
void take_as(Grid<T> out, Grid<const T> x, Grid<const int64_t> indices, int64_t rows,
             int64_t inners) {
  const bool whole_rows = indices.inner_step == 0 && x.inner_step == 1 && inners > 1;
  parallel_for(rows, Grain{kDefaultGrain / 2 / inners}, [=](int64_t begin, int64_t end) {
    for (int64_t outer = begin / out.size, first = begin % out.size; begin < end;
         ++outer, first = 0) {
      const int64_t last = std::min(out.size, first + end - begin);
      T* __restrict to = &out.at(outer, first, 0);
      if (inners == 1 && x.step == 1 && indices.step == 1) {
        const T* const line = &x.at(outer, 0, 0);
        const int64_t* const at = &indices.at(outer, 0, 0);
        for (int64_t j = first; j < last; ++j) *to++ = line[at[j] + (at[j] >> 63 & x.size)];
      } else if (inners == 1) {
        for (int64_t j = first; j < last; ++j) *to++ = x.at(outer, indices.at(outer, j, 0), 0);
      }
      for (int64_t j = first; inners > 1 && j < last; ++j, to += inners) {
        if (whole_rows) {
          std::memcpy(to, &x.at(outer, indices.at(outer, j, 0), 0), inners * sizeof(T));
        } else {
          for (int64_t i = 0; i < inners; ++i) to[i] = x.at(outer, indices.at(outer, j, i), i);
        }
      }
      begin += last - first;
    }
  });
}

// out[o, j, i] = x[o, indices[o, j, i], i], with `out` dense and of the shape of `indices`.
void take(Tensor out, const Tensor& x, const Tensor& indices) {
  if (out.numel() == 0) return;
  if (use_reference()) return reference::take(out, x, indices);
  with_bits_of(x.dtype(), [&](auto bits) {
    using T = decltype(bits);
    take_as(Grid<T>(out), Grid<const T>(x), Grid<const int64_t>(indices), out.dim(0) * out.dim(1),
            out.dim(2));
  });
}

// One thread writes a whole outer slice, so the last of equal indices always wins.
void put(Tensor out, const Tensor& indices, const Tensor& values) {
  if (indices.numel() == 0) return;
  if (use_reference()) return reference::put(out, indices, values);
  const int64_t inners = out.dim(2);
  with_bits_of(out.dtype(), [&](auto bits) {
    using T = decltype(bits);
    const Grid<T> to(out);
    const Grid<const T> from(values);
    const Grid<const int64_t> at(indices);
    parallel_for(out.dim(0), Grain{kDefaultGrain / 2 / (at.size * inners)},
                 [=](int64_t begin, int64_t end) {
                   for (int64_t outer = begin; outer < end; ++outer) {
                     for (int64_t j = 0; inners == 1 && j < at.size; ++j)
                       to.at(outer, at.at(outer, j, 0), 0) = from.at(outer, j, 0);
                     for (int64_t j = 0; inners > 1 && j < at.size; ++j) {
                       for (int64_t i = 0; i < inners; ++i)
                         to.at(outer, at.at(outer, j, i), i) = from.at(outer, j, i);
                     }
                   }
                 });
  });
}

Tensor gather_kernel(const Tensor& x, const Tensor& indices, int64_t given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  Shape shape = Dims(x.dims().data(), axis);
  for (const int64_t size : indices.dims()) shape.push_back(size);
  for (int i = axis + 1; i < x.ndim(); ++i) shape.push_back(x.dims()[i]);
  const Tensor positions = reshaped(checked_indices(indices, x, axis), {indices.numel(), 1});
  const Tensor source = around_axis(x, axis);
  const Shape grid = with_size(source.dims(), 1, indices.numel());
  Tensor out = empty(shape, x.dtype());
  take(out.view(grid), source, expanded(positions, grid));
  return out;
}

// The shape of `indices` once it and `x` are broadcast on all other axes.
Shape shape_along(const Tensor& x, const Tensor& indices, int axis) {
  Shape shape = with_size(x.dims(), axis, 1);
  OW_CHECK_VALUE(indices.ndim() == x.ndim() && shape.broadcast_with(indices.dims()),
                 "input 'indices' has shape ", indices.dims(), ", but must have the rank of shape ",
                 x.dims(), " and broadcast with it off axis ", axis);
  return shape;
}

Tensor take_along_kernel(const Tensor& x, const Tensor& indices, int64_t given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  const Shape shape = shape_along(x, indices, axis);
  const Tensor positions = expanded(checked_indices(indices, x, axis), shape);
  Tensor out = empty(shape, x.dtype());
  take(around_axis(out, axis), around_axis(expanded(x, with_size(shape, axis, x.dim(axis))), axis),
       around_axis(positions, axis));
  return out;
}

Tensor put_along_kernel(const Tensor& x, const Tensor& indices, const Tensor& values,
                        int64_t given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  const Shape shape = with_size(x.dims(), axis, shape_along(x, indices, axis)[axis]);
  Shape spread = shape;
  OW_CHECK_VALUE(spread.broadcast_with(indices.dims()) && spread.broadcast_with(values.dims()) &&
                     spread == Dims(shape),
                 "inputs 'indices' and 'values' have shapes ", indices.dims(), " and ",
                 values.dims(), ", but for shape ", x.dims(), " both must broadcast to ", shape);
  OW_CHECK_DTYPE(kind_of(result_type(x, values)) == kind_of(x.dtype()), "input 'values' has dtype ",
                 values.dtype(), ", but 'x' has ", x.dtype(), "; cast one of them");
  const Tensor positions = expanded(checked_indices(indices, x, axis), shape);
  const Tensor source = expanded(as_dtype(values, x.dtype()), shape);
  Tensor out = copy_as(x, x.dtype());
  put(around_axis(out, axis), around_axis(positions, axis), around_axis(source, axis));
  return out;
}

}  // namespace

OW_BUILTIN(gather, "The slices of x at the indices along an axis, as numpy.take gives them.")
    .Alias("take")
    .AcceptNumbers()
    .Inputs({"X", "Indices"})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t = 0"})
    .SetKernelFn(OW_KERNEL(gather_kernel));
OW_BUILTIN(take_along_axis,
           "One element of x for each index, which gives its position along the axis.")
    .Inputs({"X", "Indices"})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t = -1"})
    .SetKernelFn(OW_KERNEL(take_along_kernel));
OW_BUILTIN(put_along_axis,
           "A copy of x with the values written at the indices along an axis. The last of equal "
           "indices wins.")
    .AcceptNumbers()
    .Inputs({"X", "Indices", "Values"})
    .Outputs({"Out"})
    .Attrs({"axis: int64_t = -1"})
    .SetKernelFn(OW_KERNEL(put_along_kernel));

}  // namespace opwright::ops
