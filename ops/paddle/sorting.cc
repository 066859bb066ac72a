// Sorting and searching.
#include <opwright/promotion.h>

#include <algorithm>

#include "ops/paddle/function.h"

namespace opwright::paddle_api {
namespace {

std::vector<Tensor> argsort(const Tensor& x, int axis, bool descending) {
  const Tensor order = ow::argsort(at_least_1d(x), axis, descending);
  return {reshaped(ow::take_along_axis(at_least_1d(x), order, axis), x.dims()),
          reshaped(order, x.dims())};
}

std::vector<Tensor> topk(const Tensor& x, int64_t k, int axis, bool largest) {
  const auto [values, indices] = ow::topk(at_least_1d(x), k, axis, largest);
  if (x.ndim() == 0) return {values.view({}), indices.view({})};
  return {values, indices};
}

std::vector<Tensor> kthvalue(const Tensor& x, int64_t k, int axis, bool keepdim) {
  OW_CHECK_VALUE(k >= 1, "k is ", k, ", but counts from 1");
  std::vector<Tensor> both = topk(x, k, axis, false);
  for (Tensor& tensor : both) {
    if (x.ndim() == 0) break;
    tensor = narrowed(tensor, x.dims().normalize_axis(axis), k - 1, 1);
    if (!keepdim) tensor = ow::squeeze(tensor, axis);
  }
  return both;
}

template <typename T>
void search_rows(const Tensor& sorted, const Tensor& values, bool right, Tensor& found) {
  const int64_t length = sorted.dim(-1);
  const int64_t per_row = sorted.ndim() == 1 ? values.numel() : values.dim(-1);
  const T* const rows = sorted.data<T>();
  const T* const wanted = values.data<T>();
  int64_t* const out = found.data<int64_t>();
  parallel_for(values.numel(), Grain{kDefaultGrain / 32}, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const T* const row = rows + i / per_row * length;
      const auto precedes = [&](T item) {
        return right ? !(item > wanted[i]) : !(item >= wanted[i]);
      };
      out[i] = std::partition_point(row, row + length, precedes) - row;
    }
  });
}

Tensor searchsorted(const Tensor& sorted, const Tensor& values, bool out_int32, bool right) {
  const auto rows_of = [](const Tensor& x) { return Dims(x.dims().data(), x.ndim() - 1); };
  OW_CHECK_VALUE(sorted.ndim() == 1 || (sorted.ndim() > 1 && rows_of(sorted) == rows_of(values)),
                 "shapes ", sorted.dims(), " and ", values.dims(),
                 " may differ only in the last axis");
  Tensor found = ow::empty(values.dims(), DataType::INT64);
  const bool exact = is_integer(sorted.dtype()) && is_integer(values.dtype());
  const DataType wide = exact ? DataType::INT64 : DataType::FLOAT64;
  (exact ? search_rows<int64_t> : search_rows<double>)(sorted.cast(wide), values.cast(wide), right,
                                                       found);
  return out_int32 ? found.cast(DataType::INT32) : found;
}

Tensor nonzero(const Tensor& x) { return ow::stack(ow::nonzero(x), 1); }

// Of the slices along the axis, or with none of the elements.
std::vector<Tensor> unique(const Tensor& input, IntArray axes, DataType dtype) {
  const Tensor x = axes.size() == 0 ? reshaped(input, {input.numel()}) : input;
  const int axis = x.dims().normalize_axis(axes.size() == 0 ? 0 : axes[0]);
  const int64_t count = x.dim(axis);
  const Tensor keys = reshaped(ow::transpose(around_axis(x, axis), {0, 2, 1}),
                               {reduced_count(x.dims(), ~(uint64_t{1} << axis)), count});
  // Stable sorts from the last key to the first leave the slices in lexical order.
  Tensor order = positions(count);
  for (int64_t key = keys.dim(0) - 1; key >= 0; --key) {
    order = ow::gather(order,
                       ow::argsort(ow::gather(reshaped(keys.slice(key, key + 1), {count}), order)));
  }
  Tensor is_first = ow::ones({count}, DataType::BOOL);
  if (count != 0) {
    const Tensor sorted = ow::gather(keys, order, 1);
    is_first.slice(1, count).copy_(ow::any(
        ow::not_equal(narrowed(sorted, 1, 1, count - 1), narrowed(sorted, 1, 0, count - 1)), 0));
  }
  const Tensor starts = ow::nonzero(is_first)[0];
  const Tensor firsts = ow::gather(order, starts);
  const Tensor bounds = ow::concat({starts, ow::full({1}, count, DataType::INT64)});
  const Tensor groups = ow::subtract(ow::cumsum(is_first), 1);
  return {ow::gather(x, firsts, axis), firsts.cast(dtype),
          ow::put_along_axis(groups, order, groups).cast(dtype),
          ow::subtract(bounds.slice(1, bounds.numel()), starts).cast(dtype)};
}

OW_PADDLE_CPU_FUNCTION(argsort);
OW_PADDLE_CPU_FUNCTION(topk);
OW_PADDLE_CPU_FUNCTION(kthvalue);
OW_PADDLE_CPU_FUNCTION(searchsorted);
OW_PADDLE_CPU_FUNCTION(nonzero);
OW_PADDLE_CPU_FUNCTION(unique);

}  // namespace
}  // namespace opwright::paddle_api
