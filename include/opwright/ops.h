// Opt-in: the built-in ops, for kernels and C++ programs. docs/ops.md describes each. A plain
// number may stand for any operand of a binary op. Results are dense unless the calling op accepts
// strides, and those of shape ops may be views of the input.
#pragma once

#include <opwright/axes.h>
#include <opwright/call.h>
#include <opwright/creation.h>

#include <utility>
#include <vector>

namespace opwright {
namespace detail {

template <typename... Arguments>
Tensor call_one(const char* name, const Arguments&... arguments) {
  return std::move(call_builtin(name, arguments...)[0]);
}

}  // namespace detail

// A tensor, a plain number, or nothing.
class TensorOrNumber {
 public:
  TensorOrNumber(none_t /*absent*/) : value_{} {}
  TensorOrNumber(const Tensor& tensor) : value_(tensor.as_value()) {}
  TensorOrNumber(Scalar number) : value_(number.as_value()) {}
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, double>, int> = 0>
  TensorOrNumber(Number number) : TensorOrNumber(Scalar(number)) {}
  OwValue as_value() const { return value_; }

 private:
  OwValue value_;
};

#define OW_UNARY(name) \
  inline Tensor name(const Tensor& x) { return detail::call_one(#name, x); }
#define OW_BINARY(name) \
  inline Tensor name(TensorOrNumber x, TensorOrNumber y) { return detail::call_one(#name, x, y); }
#define OW_REDUCTION(name)                                                            \
  inline Tensor name(const Tensor& x, const Axes& axis = {}, bool keepdims = false) { \
    return detail::call_one(#name, x, axis, keepdims);                                \
  }

// clang-format off
OW_UNARY(abs) OW_UNARY(negative) OW_UNARY(sign) OW_UNARY(square) OW_UNARY(sqrt) OW_UNARY(rsqrt)
OW_UNARY(reciprocal) OW_UNARY(exp) OW_UNARY(expm1) OW_UNARY(log) OW_UNARY(log1p) OW_UNARY(log2)
OW_UNARY(sin) OW_UNARY(cos) OW_UNARY(tanh) OW_UNARY(erf) OW_UNARY(floor) OW_UNARY(ceil)
OW_UNARY(round) OW_UNARY(relu) OW_UNARY(sigmoid) OW_UNARY(silu) OW_UNARY(conj) OW_UNARY(real)
OW_UNARY(imag) OW_UNARY(isnan) OW_UNARY(isinf) OW_UNARY(isfinite) OW_UNARY(logical_not)
OW_UNARY(bitwise_invert) OW_UNARY(bitwise_not)

OW_BINARY(add) OW_BINARY(subtract) OW_BINARY(multiply) OW_BINARY(divide) OW_BINARY(floor_divide)
OW_BINARY(remainder) OW_BINARY(pow) OW_BINARY(maximum) OW_BINARY(minimum) OW_BINARY(atan2)
OW_BINARY(gcd) OW_BINARY(lcm) OW_BINARY(equal) OW_BINARY(not_equal) OW_BINARY(less)
OW_BINARY(less_equal) OW_BINARY(greater) OW_BINARY(greater_equal) OW_BINARY(logical_and)
OW_BINARY(logical_or) OW_BINARY(logical_xor) OW_BINARY(bitwise_and) OW_BINARY(bitwise_or)
OW_BINARY(bitwise_xor) OW_BINARY(bitwise_left_shift) OW_BINARY(bitwise_right_shift)

OW_REDUCTION(sum) OW_REDUCTION(mean) OW_REDUCTION(prod) OW_REDUCTION(max) OW_REDUCTION(min)
OW_REDUCTION(any) OW_REDUCTION(all) OW_REDUCTION(logsumexp)
// clang-format on

#undef OW_UNARY
#undef OW_BINARY
#undef OW_REDUCTION

    // An axis that may be left out.
    class OptionalAxis {
 public:
  OptionalAxis(none_t /*absent*/ = none) : value_{} {}
  OptionalAxis(int64_t axis) : value_(detail::value_of(axis)) {}
  OwValue as_value() const { return value_; }

 private:
  OwValue value_;
};

inline Tensor arange(Scalar start, Scalar stop, Scalar step = 1, optional<DataType> dtype = none) {
  return detail::call_one("arange", start, stop, step, dtype);
}
inline Tensor randint(Scalar low, Scalar high, const Shape& shape, DataType dtype = DataType::INT64,
                      optional<int64_t> seed = none) {
  return detail::call_one("randint", low, high, shape, dtype, seed);
}

inline Tensor leaky_relu(const Tensor& x, double negative_slope = 0.01) {
  return detail::call_one("leaky_relu", x, negative_slope);
}
inline Tensor gelu(const Tensor& x, bool approximate = false) {
  return detail::call_one("gelu", x, approximate);
}
inline Tensor cast(const Tensor& x, DataType dtype) { return detail::call_one("cast", x, dtype); }
inline Tensor scale(const Tensor& x, Scalar scale = 1, Scalar bias = 0,
                    bool bias_after_scale = true) {
  return detail::call_one("scale", x, scale, bias, bias_after_scale);
}
inline Tensor clip(const Tensor& x, TensorOrNumber min = none, TensorOrNumber max = none) {
  return detail::call_one("clip", x, min, max);
}
inline Tensor where(const Tensor& condition, TensorOrNumber x, TensorOrNumber y) {
  return detail::call_one("where", condition, x, y);
}
inline Tensor select(const Tensor& condition, TensorOrNumber x, TensorOrNumber y) {
  return where(condition, x, y);
}

inline Tensor var(const Tensor& x, const Axes& axis = {}, bool keepdims = false,
                  double correction = 0) {
  return detail::call_one("var", x, axis, keepdims, correction);
}
inline Tensor argmax(const Tensor& x, OptionalAxis axis = none, bool keepdims = false) {
  return detail::call_one("argmax", x, axis, keepdims);
}
inline Tensor argmin(const Tensor& x, OptionalAxis axis = none, bool keepdims = false) {
  return detail::call_one("argmin", x, axis, keepdims);
}
inline Tensor cumsum(const Tensor& x, OptionalAxis axis = none) {
  return detail::call_one("cumsum", x, axis);
}

inline Tensor reshape(const Tensor& x, const Shape& shape) {
  return detail::call_one("reshape", x, shape);
}
inline Tensor transpose(const Tensor& x, const Axes& axes = {}) {
  return detail::call_one("transpose", x, axes);
}
inline Tensor squeeze(const Tensor& x, const Axes& axis = {}) {
  return detail::call_one("squeeze", x, axis);
}
inline Tensor unsqueeze(const Tensor& x, const Shape& axis) {
  return detail::call_one("unsqueeze", x, axis);
}
inline Tensor expand(const Tensor& x, const Shape& shape) {
  return detail::call_one("expand", x, shape);
}
inline Tensor slice(const Tensor& x, const Shape& axes, const Shape& starts, const Shape& ends) {
  return detail::call_one("slice", x, axes, starts, ends);
}
inline Tensor slice(const Tensor& x, const Shape& axes, const Shape& starts, const Shape& ends,
                    const Shape& steps) {
  return detail::call_one("slice", x, axes, starts, ends, steps);
}
inline Tensor flip(const Tensor& x, const Axes& axis = {}) {
  return detail::call_one("flip", x, axis);
}
inline Tensor concat(const std::vector<Tensor>& x, int64_t axis = 0) {
  return detail::call_one("concat", x, axis);
}
inline Tensor stack(const std::vector<Tensor>& x, int64_t axis = 0) {
  return detail::call_one("stack", x, axis);
}
inline std::vector<Tensor> split(const Tensor& x, int64_t count, int64_t axis = 0) {
  return call_builtin("split", x, count, axis);
}
inline std::vector<Tensor> split(const Tensor& x, const std::vector<int64_t>& sections,
                                 int64_t axis = 0) {
  return call_builtin("split", x, sections, axis);
}
inline std::vector<Tensor> split(const Tensor& x, std::initializer_list<int64_t> sections,
                                 int64_t axis = 0) {
  return split(x, std::vector<int64_t>(sections), axis);
}

inline Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis = 0) {
  return detail::call_one("gather", x, indices, axis);
}
inline Tensor take_along_axis(const Tensor& x, const Tensor& indices, int64_t axis = -1) {
  return detail::call_one("take_along_axis", x, indices, axis);
}
inline Tensor put_along_axis(const Tensor& x, const Tensor& indices, TensorOrNumber values,
                             int64_t axis = -1) {
  return detail::call_one("put_along_axis", x, indices, values, axis);
}
inline Tensor masked_select(const Tensor& x, const Tensor& mask) {
  return detail::call_one("masked_select", x, mask);
}
inline std::vector<Tensor> nonzero(const Tensor& x) { return call_builtin("nonzero", x); }
inline Tensor sort(const Tensor& x, int64_t axis = -1, bool descending = false) {
  return detail::call_one("sort", x, axis, descending);
}
inline Tensor argsort(const Tensor& x, int64_t axis = -1, bool descending = false) {
  return detail::call_one("argsort", x, axis, descending);
}
// Values and indices.
inline std::pair<Tensor, Tensor> topk(const Tensor& x, int64_t k, int64_t axis = -1,
                                      bool largest = true) {
  const std::vector<Tensor> both = call_builtin("topk", x, k, axis, largest);
  return {both[0], both[1]};
}

inline Tensor matmul(const Tensor& x, const Tensor& y, bool transpose_x = false,
                     bool transpose_y = false) {
  return detail::call_one("matmul", x, y, transpose_x, transpose_y);
}
inline Tensor linear(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias = none) {
  return detail::call_one("linear", x, weight, bias);
}
inline Tensor softmax(const Tensor& x, int64_t axis = -1) {
  return detail::call_one("softmax", x, axis);
}
inline Tensor log_softmax(const Tensor& x, int64_t axis = -1) {
  return detail::call_one("log_softmax", x, axis);
}
inline Tensor layer_norm(const Tensor& x, const optional<Tensor>& weight = none,
                         const optional<Tensor>& bias = none, double epsilon = 1e-5,
                         OptionalAxis axis = none) {
  return detail::call_one("layer_norm", x, weight, bias, epsilon, axis);
}
inline Tensor rms_norm(const Tensor& x, const optional<Tensor>& weight = none,
                       double epsilon = 1e-6, OptionalAxis axis = none) {
  return detail::call_one("rms_norm", x, weight, epsilon, axis);
}
inline Tensor conv2d(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias = none,
                     const Shape& stride = 1, const Shape& padding = 0, const Shape& dilation = 1,
                     int64_t groups = 1) {
  return detail::call_one("conv2d", x, weight, bias, stride, padding, dilation, groups);
}

}  // namespace opwright
