// softmax and log_softmax.
#include <opwright/math.h>

#include "ops/builtin.h"
#include "ops/gradients.h"
#include "ops/lines.h"
#include "ops/reference/reference.h"
#include "ops/row_sums.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// A NaN may be passed over here, since it spoils the sum anyway.
template <typename T>
T peak_of(const T* x, int64_t length) {
  using V = simd::Vector<T>;
  V peaks = simd::splat<V>(x[0]);
  int64_t i = 0;
  for (; i + simd::kLanes<T> <= length; i += simd::kLanes<T>)
    peaks = simd::max(peaks, simd::load<V>(x + i));
  return simd::largest(simd::max(peaks, simd::load_first<V>(x + i, length - i, x[0])));
}

template <bool Logarithm, typename T>
void softmax_row(const T* x, T* out, int64_t length) {
  using V = simd::Vector<T>;
  const T peak = peak_of(x, length);
  const double total = sum_of_vectors<T>(length, [&](int64_t i, int64_t count) {
    const V terms = math::exp_of_negative(simd::load_first<V>(x + i, count, peak) - peak);
    if (!Logarithm) simd::store(out + i, terms, count);
    return terms;
  });
  if constexpr (Logarithm) {
    const auto shift = static_cast<T>(math::log(total));
    simd::transform(length, out, [=](V v) { return v - peak - shift; }, x);
  } else {
    const auto share = static_cast<T>(1 / total);
    simd::transform(length, out, [=](V v) { return v * share; }, out);
  }
}

template <bool Logarithm, typename T>
void softmax_grad_row(const T* y, const T* g, T* out, int64_t length) {
  using V = simd::Vector<T>;
  const auto total =
      static_cast<T>(row_sum(length, [](V a, V b) { return Logarithm ? b : a * b; }, y, g));
  simd::transform(
      length, out,
      [=](V a, V b) { return Logarithm ? b - math::exp_of_negative(a) * total : a * (b - total); },
      y, g);
}

template <bool Logarithm>
Tensor softmax_kernel(const Tensor& x, int64_t given_axis) {
  require_kind(x, "x", kFloats);
  const int axis = x.dims().normalize_axis(given_axis);
  Tensor out = empty_like(x);
  if (use_reference()) {
    reference::softmax(out, x, axis, Logarithm);
    return out;
  }
  const DataType seen = working_dtype(x.dtype());
  OW_DISPATCH_FLOATING_TYPES(seen, "the op", [&] {
    for_each_line(axis, 4, {{x, seen}}, {{out, seen}}, [length = x.dim(axis)](const Lines& lines) {
      softmax_row<Logarithm>(lines.as<data_t>(0), lines.as<data_t>(1), length);
    });
  });
  return out;
}

template <bool Logarithm>
Tensor softmax_grad(const Tensor& y, const Tensor& out_grad, int64_t given_axis) {
  require_kind(y, "out", kFloats);
  require_kind(out_grad, "out_grad", kFloats);
  check_out_grad(out_grad, y.dims());
  const int axis = y.dims().normalize_axis(given_axis);
  if (use_reference()) return reference::softmax_grad(y, out_grad, axis, Logarithm);
  Tensor out = empty_like(y);
  const DataType seen = working_dtype(y.dtype());
  OW_DISPATCH_FLOATING_TYPES(seen, "the op", [&] {
    for_each_line(axis, 4, {{y, seen}, {out_grad, seen}}, {{out, seen}},
                  [length = y.dim(axis)](const Lines& lines) {
                    softmax_grad_row<Logarithm>(lines.as<data_t>(0), lines.as<data_t>(1),
                                                lines.as<data_t>(2), length);
                  });
  });
  return out;
}

}  // namespace

#define OW_SOFTMAX(name, logarithm, doc)                  \
  OW_BUILTIN_OF_ORDER(#name, 0)                           \
      .Doc(doc)                                           \
      .Inputs({"X"})                                      \
      .Outputs({"Out"})                                   \
      .Attrs({"axis: int64_t = -1"})                      \
      .SetKernelFn(OW_KERNEL(softmax_kernel<logarithm>)); \
  OW_BUILTIN_GRAD(name)                                   \
      .Inputs({"Out", Grad("Out")})                       \
      .Outputs({Grad("X")})                               \
      .Attrs({"axis: int64_t = -1"})                      \
      .SetKernelFn(OW_KERNEL(softmax_grad<logarithm>))

OW_SOFTMAX(softmax, false, "exp(x) over its sum along an axis, without overflow.");
OW_SOFTMAX(log_softmax, true, "The logarithm of softmax, without underflow.");

}  // namespace opwright::ops
