// Reductions, scans, and the layers of networks.
#include <cmath>

#include "ops/paddle/function.h"

namespace opwright::paddle_api {
namespace {

using Reduction = Tensor (*)(const Tensor&, const Axes&, bool);

template <Reduction Reduce>
Tensor reduce_all_or(const Tensor& x, IntArray axis, bool keepdim, bool reduce_all) {
  return Reduce(x, axes_of(axis, reduce_all || x.ndim() == 0), keepdim);
}

template <Reduction Reduce>
Tensor reduce(const Tensor& x, IntArray axis, bool keepdim) {
  return reduce_all_or<Reduce>(x, axis, keepdim, false);
}

Tensor sum(const Tensor& x, IntArray axis, DataType dtype, bool keepdim) {
  const bool widens = x.dtype() == DataType::BOOL || x.dtype() == DataType::INT32;
  if (dtype == DataType::UNDEFINED) dtype = widens ? DataType::INT64 : x.dtype();
  return detail::call_one("sum", x, axes_of(axis, x.ndim() == 0), keepdim, dtype);
}

Tensor prod_in_dtype(const Tensor& x, const Axes& axes, bool keepdim) {
  return detail::call_one("prod", x, axes, keepdim, x.dtype());
}

// That of integers is one too, rounded towards 0.
Tensor mean_in_dtype(const Tensor& x, const Axes& axes, bool keepdim) {
  if (is_floating(x.dtype()) || is_complex(x.dtype())) return ow::mean(x, axes, keepdim);
  return ow::mean(x.cast(DataType::FLOAT64), axes, keepdim).cast(x.dtype());
}

Tensor mean_all(const Tensor& x) { return mean_in_dtype(x, {}, false); }

template <Tensor (*Search)(const Tensor&, OptionalAxis, bool)>
Tensor search(const Tensor& x, int64_t axis, bool keepdims, bool flatten, DataType dtype) {
  const Tensor found = Search(x, flatten || x.ndim() == 0 ? OptionalAxis() : axis, keepdims);
  return dtype == DataType::INT32 ? found.cast(dtype) : found;
}

Tensor cumsum(const Tensor& input, int64_t given_axis, bool flatten, bool exclusive, bool reverse) {
  const Tensor x = flatten ? reshaped(input, {input.numel()}) : at_least_1d(input);
  const int axis = x.dims().normalize_axis(given_axis);
  const auto directed = [&](const Tensor& tensor) {
    return reverse ? ow::flip(tensor, axis) : tensor;
  };
  Tensor sums = detail::call_one("cumsum", directed(x), axis, x.dtype());
  if (exclusive && x.dim(axis) != 0) {
    const Tensor first = ow::zeros(with_size(x.dims(), axis, 1), x.dtype(), x.place());
    sums = ow::concat({first, narrowed(sums, axis, 0, x.dim(axis) - 1)}, axis);
  }
  return reshaped(directed(sums), flatten ? x.dims() : input.dims());
}

Tensor norm(const Tensor& x, double order, const Axes& axes, bool keepdim) {
  const Tensor size = ow::abs(x);
  if (std::isinf(order)) return (order > 0 ? ow::max : ow::min)(size, axes, keepdim);
  if (order == 0) return ow::sum(ow::not_equal(x, 0), axes, keepdim).cast(size.dtype());
  return ow::pow(ow::sum(ow::pow(size, order), axes, keepdim), 1 / order);
}

Tensor p_norm(const Tensor& x, double order, int axis, double /*epsilon*/, bool keepdim,
              bool flat) {
  return norm(x, order, flat || x.ndim() == 0 ? Axes() : Axes(axis), keepdim);
}

Tensor dist(const Tensor& x, const Tensor& y, double order) {
  return norm(ow::subtract(x, y), order, {}, false);
}

Tensor equal_all(const Tensor& x, const Tensor& y) {
  return x.dims() == y.dims() ? ow::all(ow::equal(x, y)) : ow::zeros({}, DataType::BOOL, x.place());
}

Tensor dot(const Tensor& x, const Tensor& y) {
  OW_CHECK_VALUE(x.dims() == y.dims(), "shapes ", x.dims(), " and ", y.dims(), " differ");
  return detail::call_one("sum", ow::multiply(x, y), -1, false, x.dtype());
}

Tensor addmm(const Tensor& input, const Tensor& x, const Tensor& y, double beta, double alpha) {
  const Tensor product = ow::multiply(ow::matmul(x, y), alpha);
  return beta == 0 ? product : ow::add(product, ow::multiply(input, beta));
}

template <Tensor (*Normalize)(const Tensor&, int64_t)>
Tensor softmax(const Tensor& x, int64_t axis) {
  return reshaped(Normalize(at_least_1d(x), axis), x.dims());
}

// Without `y`, the halves of the last axis are the two operands.
Tensor swiglu(const Tensor& x, const optional<Tensor>& y) {
  const std::vector<Tensor> both = y ? std::vector{x, *y} : ow::split(x, 2, -1);
  return ow::multiply(ow::silu(both[0]), both[1]);
}

// Paddle's scale and bias are flat.
Tensor layer_norm(const Tensor& x, const optional<Tensor>& scale, const optional<Tensor>& bias,
                  double epsilon, int first_axis) {
  const int axis = x.dims().normalize_axis(first_axis);
  const Tensor rows = reshaped(x, {count_of(x.dims(), 0, axis), count_of(x.dims(), axis)});
  return reshaped(ow::layer_norm(rows, scale, bias, epsilon, 1), x.dims());
}

OW_PADDLE_FUNCTION_AS(all, reduce<ow::all>);
OW_PADDLE_FUNCTION_AS(any, reduce<ow::any>);
OW_PADDLE_FUNCTION_AS(max, reduce<ow::max>).Alias("amax");
OW_PADDLE_FUNCTION_AS(min, reduce<ow::min>).Alias("amin");
OW_PADDLE_FUNCTION_AS(mean, reduce<mean_in_dtype>);
OW_PADDLE_FUNCTION_AS(prod, reduce_all_or<prod_in_dtype>);
OW_PADDLE_FUNCTION_AS(logsumexp, reduce_all_or<ow::logsumexp>);
OW_PADDLE_FUNCTION_AS(argmax, search<ow::argmax>);
OW_PADDLE_FUNCTION_AS(argmin, search<ow::argmin>);
OW_PADDLE_FUNCTION(sum);
OW_PADDLE_FUNCTION(mean_all);
OW_PADDLE_FUNCTION(cumsum);
OW_PADDLE_FUNCTION(p_norm);
OW_PADDLE_FUNCTION(dist);
OW_PADDLE_FUNCTION(equal_all);
OW_PADDLE_FUNCTION(dot);
OW_PADDLE_FUNCTION(addmm);
OW_PADDLE_FUNCTION(layer_norm);
OW_PADDLE_FUNCTION(swiglu);
OW_PADDLE_FUNCTION_AS(softmax, softmax<ow::softmax>);
OW_PADDLE_FUNCTION_AS(log_softmax, softmax<ow::log_softmax>);

}  // namespace
}  // namespace opwright::paddle_api
