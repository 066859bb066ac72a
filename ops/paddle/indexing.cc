// Gathers and scatters.
#include <algorithm>
#include <string>

#include "ops/paddle/function.h"

namespace opwright::paddle_api {
namespace {

// A column of indices counts as a list of them.
Tensor as_list(const Tensor& index) {
  return index.ndim() == 2 && index.dim(1) == 1 ? ow::squeeze(index, 1) : index;
}

// As int64, with negative ones counted from the end.
Tensor checked(const Tensor& index, int64_t size) {
  OW_CHECK_DTYPE(is_integer(index.dtype()), "the indices have dtype ", index.dtype(),
                 ", but must be integers");
  Tensor dense = index.cast(DataType::INT64);
  std::for_each_n(dense.data<int64_t>(), dense.numel(), [size](int64_t& at) {
    OW_CHECK_VALUE(at >= -size && at < size, "index ", at, " is out of range for a size of ", size);
    if (at < 0) at += size;
  });
  return dense;
}

// The last axis of `index` addresses the first axes of `x`. Gives positions in those, flattened.
Tensor flat_positions(const Tensor& x, const Tensor& index) {
  OW_CHECK_VALUE(index.dim(-1) <= x.ndim(), "indices of shape ", index.dims(),
                 " address more axes than shape ", x.dims(), " has");
  const int last = index.ndim() - 1;
  Tensor flat = ow::zeros(Dims(index.dims().data(), last), DataType::INT64);
  for (int axis = 0; axis < index.dim(-1); ++axis) {
    const Tensor column = ow::squeeze(narrowed(index, last, axis, 1), last);
    flat = ow::add(ow::multiply(flat, x.dim(axis)), checked(column, x.dim(axis)));
  }
  return flat;
}

Tensor gather(const Tensor& x, const Tensor& index, int64_t axis) {
  return ow::gather(x, as_list(index), axis);
}

Tensor gather_nd(const Tensor& x, const Tensor& index) {
  const Tensor rows = flat_positions(x, index);
  return ow::gather(with_axes_merged(x, 0, static_cast<int>(index.dim(-1))), rows);
}

// Unlike the built-ins, Paddle does not broadcast: on other axes, smaller indices take a corner.
Tensor corner_of(Tensor x, const Tensor& indices, int kept_axis) {
  for (int axis = 0; axis < indices.ndim(); ++axis) {
    OW_CHECK_VALUE(
        x.ndim() == indices.ndim() && (axis == kept_axis || indices.dim(axis) <= x.dim(axis)),
        "indices of shape ", indices.dims(), " do not fit in shape ", x.dims());
    if (axis != kept_axis) x = narrowed(x, axis, 0, indices.dim(axis));
  }
  return x;
}

Tensor take_along_axis(const Tensor& x, const Tensor& indices, int axis) {
  return ow::take_along_axis(corner_of(x, indices, x.dims().normalize_axis(axis)), indices, axis);
}

Tensor one_hot(const Tensor& x, int64_t classes) {
  return ow::equal(ow::unsqueeze(checked(x, classes), -1), positions(classes))
      .cast(DataType::FLOAT32);
}

Tensor embedding(const Tensor& ids, const Tensor& weight, int64_t padding) {
  if (padding == -1) return ow::gather(weight, ids);
  const Tensor is_padding = ow::equal(ids.cast(DataType::INT64), padding);
  return ow::where(ow::unsqueeze(is_padding, -1), false,
                   ow::gather(weight, ow::where(is_padding, 0, ids)));
}

enum class Merge : uint8_t { kAssign, kAdd, kMultiply, kMin, kMax };

template <typename T>
T merged(Merge merge, T old, T value) {
  if constexpr (!is_complex(dtype_of<T>)) {
    if (merge == Merge::kMin) return value < old || value != value ? value : old;
    if (merge == Merge::kMax) return value > old || value != value ? value : old;
  }
  if constexpr (std::is_integral_v<T>) {  // Unsigned, so that overflow wraps.
    const auto a = static_cast<uint64_t>(+old);
    return static_cast<T>(merge == Merge::kAdd ? a + value : a * value);
  } else {
    return merge == Merge::kAdd ? old + value : old * value;
  }
}

// Merges row i of `values` into row `rows[i]` of `out`, in order. `out` is dense, and `rows`
// checked.
void merge_rows(Tensor& out, const Tensor& rows, const Tensor& values, int64_t width, Merge merge) {
  OW_CHECK_VALUE(values.numel() == rows.numel() * width, "updates of shape ", values.dims(),
                 " do not go with ", rows.numel(), " indices into shape ", out.dims());
  const Tensor dense_rows = rows.contiguous();
  const Tensor dense =
      values.dtype() == out.dtype() ? values.contiguous() : values.cast(out.dtype());
  const int64_t* const at = dense_rows.data<int64_t>();
  OW_DISPATCH_ALL_TYPES(out.dtype(), "scatter", [&] {
    const data_t* from = dense.data<data_t>();
    data_t* const first = out.data<data_t>();
    for (int64_t i = 0; i < rows.numel(); ++i) {
      data_t* const row = first + at[i] * width;
      for (int64_t j = 0; j < width; ++j, ++from) {
        row[j] = merge == Merge::kAssign ? *from : merged(merge, row[j], *from);
      }
    }
  });
}

Tensor scatter(const Tensor& x, const Tensor& index, const Tensor& updates, bool overwrite) {
  const Tensor rows = checked(as_list(index), x.dim(0));
  const Tensor values = index.ndim() == 0 ? updates : updates.slice(0, rows.numel());
  Tensor out = x.clone();
  const int64_t width = count_of(x.dims(), 1);
  if (!overwrite) merge_rows(out, rows, ow::zeros_like(values), width, Merge::kAssign);
  merge_rows(out, rows, values, width, overwrite ? Merge::kAssign : Merge::kAdd);
  return out;
}

Tensor scatter_nd_add(const Tensor& x, const Tensor& index, const Tensor& updates) {
  const Tensor rows = flat_positions(x, index);
  Tensor out = x.clone();
  merge_rows(out, rows, updates, count_of(x.dims(), static_cast<int>(index.dim(-1))), Merge::kAdd);
  return out;
}

Tensor index_add(const Tensor& x, const Tensor& index, const Tensor& values, int given_axis) {
  const int axis = x.dims().normalize_axis(given_axis);
  const Tensor starts = ow::multiply(positions(count_of(x.dims(), 0, axis)), x.dim(axis));
  Tensor out = x.clone();
  merge_rows(out, ow::add(ow::unsqueeze(starts, 1), checked(index, x.dim(axis))), values,
             count_of(x.dims(), axis + 1), Merge::kAdd);
  return out;
}

Tensor index_put(const Tensor& x, const std::vector<Tensor>& indices, const Tensor& value,
                 bool accumulate) {
  std::vector<Tensor> columns;
  for (const Tensor& index : indices) {
    for (Tensor& column : index.dtype() == DataType::BOOL ? ow::nonzero(index) : std::vector{index})
      columns.push_back(std::move(column));
  }
  Shape shape;
  for (const Tensor& column : columns) shape = broadcast_shapes({shape, column.dims()});
  for (Tensor& column : columns) column = expanded(column, shape);
  const Tensor rows = flat_positions(x, ow::stack(columns, -1));
  const auto addressed = static_cast<int>(columns.size());
  for (int axis = addressed; axis < x.ndim(); ++axis) shape.push_back(x.dim(axis));
  Tensor out = x.clone();
  merge_rows(out, rows, expanded(value, shape), count_of(x.dims(), addressed),
             accumulate ? Merge::kAdd : Merge::kAssign);
  return out;
}

Merge merge_named(const std::string& name) {
  if (name == "add" || name == "mean") return Merge::kAdd;
  if (name == "mul" || name == "multiply") return Merge::kMultiply;
  if (name == "amin" || name == "amax") return name == "amin" ? Merge::kMin : Merge::kMax;
  OW_CHECK_VALUE(name == "assign", "'", name, "' is none of assign, add, mul, mean, amin and amax");
  return Merge::kAssign;
}

Tensor put_along_axis(const Tensor& x, const Tensor& indices, const Tensor& given, int given_axis,
                      const std::string& reduce, bool include_self) {
  const int axis = x.dims().normalize_axis(given_axis);
  const Merge merge = merge_named(reduce);
  OW_CHECK_DTYPE(!is_complex(x.dtype()) || merge < Merge::kMin, "complex numbers have no order");
  corner_of(x, indices, axis);
  Tensor out = x.clone();
  Tensor at = ow::multiply(checked(indices, x.dim(axis)), out.strides()[axis]);
  for (int other = 0; other < x.ndim(); ++other) {
    if (other == axis) continue;
    const Shape along = reduced_shape(indices.dims(), ~(uint64_t{1} << other), true);
    at = ow::add(at, ow::multiply(positions(indices.dim(other)), out.strides()[other]).view(along));
  }
  const Tensor values =
      given.numel() == 1 ? expanded(given.view({}), indices.dims()) : corner_of(given, indices, -1);
  // Where the old element is left out, it starts as one that the merge does not see.
  if (!include_self && merge != Merge::kAssign) {
    const Tensor neutral =
        merge >= Merge::kMin ? values : ow::full_like(values, merge != Merge::kAdd);
    merge_rows(out, at, neutral, 1, Merge::kAssign);
  }
  merge_rows(out, at, values, 1, merge);
  if (reduce != "mean") return out;
  Tensor counts = ow::full_like(x, include_self, DataType::INT64);
  merge_rows(counts, at, ow::ones_like(at), 1, Merge::kAdd);
  return (is_integer(x.dtype()) ? ow::floor_divide : ow::divide)(out, ow::maximum(counts, 1))
      .cast(x.dtype());
}

OW_PADDLE_CPU_FUNCTION(gather);
OW_PADDLE_CPU_FUNCTION(gather_nd);
OW_PADDLE_CPU_FUNCTION(take_along_axis);
OW_PADDLE_CPU_FUNCTION(one_hot);
OW_PADDLE_CPU_FUNCTION(embedding);
OW_PADDLE_CPU_FUNCTION(scatter);
OW_PADDLE_CPU_FUNCTION(scatter_nd_add);
OW_PADDLE_CPU_FUNCTION(index_add);
OW_PADDLE_CPU_FUNCTION(index_put);
OW_PADDLE_CPU_FUNCTION(put_along_axis);

}  // namespace
}  // namespace opwright::paddle_api
