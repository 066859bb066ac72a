// layer_norm and rms_norm. An RMS norm is a layer norm that is not centred.
#include <opwright/math.h>

#include "ops/builtin.h"
#include "ops/gradients.h"
#include "ops/layout.h"
#include "ops/lines.h"
#include "ops/reference/reference.h"
#include "ops/row_sums.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

// Maps a row's elements to mean 0 and variance 1.
template <typename T>
struct Standardiser {
  using V = simd::Vector<T>;

  static constexpr bool kSingle = sizeof(T) == 4;

  // A row whose squares over- or underflow is measured again, in a unit that is a power of two.
  Standardiser(const T* x, int64_t length, double epsilon, bool centred) {
    double variance = measure(x, length, centred);
    const bool too_small =
        variance + epsilon < (kSingle ? 0x1p-100 : 0x1p-900) && math::abs(mean) < 1;
    if (too_small || variance - variance != 0) {
      const double factor = kSingle ? 0x1p80 : 0x1p600;
      unit = static_cast<T>(too_small ? factor : 1 / factor);
      variance = measure(x, length, centred);
      if (variance == 0) mean = (mean + std::exchange(mean_rest, 0)) / std::exchange(unit, 1);
    }
    scale = static_cast<T>(1 / math::sqrt(variance + epsilon * unit * unit));
  }

  // Gives the variance. The mean is kept in two parts, so that a large one costs the deviations no
  // digits.
  double measure(const T* x, int64_t length, bool centred) {
    const auto count = static_cast<double>(length);
    if (centred) {
      mean = static_cast<T>(row_sum(length, [&](V v) { return v * unit; }, x) / count);
      mean_rest = static_cast<T>(row_sum(length, [&](V v) { return v * unit - mean; }, x) / count);
    }
    return row_sum(length, [&](V v) { return deviation(v) * deviation(v); }, x) / count;
  }

  V deviation(V v) const { return v * unit - mean - mean_rest; }
  V operator()(V v) const { return deviation(v) * scale; }

  T unit = 1;
  T mean = 0;
  T mean_rest = 0;
  T scale = 0;
};

// The arguments, checked, with `x` as rows and the parameters as dense vectors.
struct Norm {
  Norm(const Tensor& input, const optional<Tensor>& given_weight,
       const optional<Tensor>& given_bias, double given_epsilon,
       const optional<int64_t>& given_axis, bool is_centred)
      : epsilon(given_epsilon), centred(is_centred) {
    require_kind(input, "x", kFloats);
    OW_CHECK_VALUE(epsilon >= 0, "epsilon is ", epsilon, ", but must be at least 0");
    const optional<Tensor>& model = given_weight ? given_weight : given_bias;
    OW_CHECK_VALUE(!model || (model->ndim() > 0 && model->ndim() <= input.ndim()), "input '",
                   given_weight ? "weight" : "bias", "' has shape ", model->dims(),
                   ", but must have that of the last axes of shape ", input.dims());
    const int axis =
        input.dims().normalize_axis(given_axis.get_value_or(model ? -model->ndim() : -1));
    const Dims shape(input.dims().data() + axis, input.ndim() - axis);
    length = count_of(shape);
    rows = reshaped(input, {count_of(input.dims(), 0, axis), length});
    seen = working_dtype(input.dtype());
    const auto flat = [&](const optional<Tensor>& given, const char* keyword, int absent) {
      if (!given) return full(length, absent, seen);
      require_kind(*given, keyword, kFloats);
      OW_CHECK_VALUE(given->dims() == shape, "input '", keyword, "' has shape ", given->dims(),
                     ", but the normalised axes of shape ", input.dims(), " are ", shape);
      return as_dtype(reshaped(*given, length), seen).contiguous();
    };
    weight = flat(given_weight, "weight", 1);
    if (given_bias) bias = flat(given_bias, "bias", 0);
  }

  double epsilon;
  bool centred;
  int64_t length;
  DataType seen;
  Tensor rows;
  Tensor weight;
  Tensor bias;
};

template <typename T>
void normalise_row(const Norm& norm, const T* x, T* out) {
  using V = simd::Vector<T>;
  const Standardiser<T> standard(x, norm.length, norm.epsilon, norm.centred);
  const T* weight = norm.weight.data<T>();
  if (!norm.bias.defined()) {
    return simd::transform(norm.length, out, [=](V v, V w) { return standard(v) * w; }, x, weight);
  }
  simd::transform(
      norm.length, out, [=](V v, V w, V b) { return standard(v) * w + b; }, x, weight,
      norm.bias.data<T>());
}

// `weighted` receives this row's terms of the weight's gradient.
template <typename T>
void norm_grad_row(const Norm& norm, const T* x, const T* g, T* x_grad, T* weighted) {
  using V = simd::Vector<T>;
  const int64_t length = norm.length;
  const Standardiser<T> standard(x, length, norm.epsilon, norm.centred);
  const T* weight = norm.weight.data<T>();
  const auto mean_product = [&](const T* row) {
    return static_cast<T>(
        row_sum(length, [](V a, V w) { return a * w; }, row, weight) / static_cast<double>(length));
  };
  simd::transform(length, weighted, [=](V v, V a) { return standard(v) * a; }, x, g);
  const T along = mean_product(weighted);
  const T shift = norm.centred ? mean_product(g) : 0;
  simd::transform(
      length, x_grad,
      [=](V v, V a, V w) {
        return (a * w - shift - standard(v) * along) * standard.scale * standard.unit;
      },
      x, g, weight);
}

Tensor normalise(const Tensor& x, const Norm& norm) {
  Tensor out = empty_like(x);
  Tensor out_rows = out.view(norm.rows.dims());
  if (use_reference()) {
    reference::normalise(out_rows, norm.rows, norm.weight, norm.bias, norm.epsilon, norm.centred);
    return out;
  }
  OW_DISPATCH_FLOATING_TYPES(norm.seen, "the op", [&] {
    for_each_line(1, 2, {{norm.rows, norm.seen}}, {{out_rows, norm.seen}}, [&](const Lines& lines) {
      normalise_row(norm, lines.as<data_t>(0), lines.as<data_t>(1));
    });
  });
  return out;
}

// Of x and of the weight.
std::vector<Tensor> norm_grads(const Tensor& x, const optional<Tensor>& weight,
                               const Tensor& out_grad, const Norm& norm) {
  require_kind(out_grad, "out_grad", kFloats);
  check_out_grad(out_grad, x.dims());
  const Tensor g = reshaped(out_grad, norm.rows.dims());
  const Tensor x_grad = empty_like(x);
  const Tensor terms = empty_like(x, norm.seen);
  Tensor grad_rows = x_grad.view(g.dims());
  Tensor term_rows = terms.view(g.dims());
  if (use_reference()) {
    reference::norm_grad(grad_rows, term_rows, norm.rows, g, norm.weight, norm.epsilon,
                         norm.centred);
  } else {
    OW_DISPATCH_FLOATING_TYPES(norm.seen, "the op", [&] {
      for_each_line(1, 4, {{norm.rows, norm.seen}, {g, norm.seen}},
                    {{grad_rows, norm.seen}, {term_rows, norm.seen}}, [&](const Lines& lines) {
                      norm_grad_row(norm, lines.as<data_t>(0), lines.as<data_t>(1),
                                    lines.as<data_t>(2), lines.as<data_t>(3));
                    });
    });
  }
  return {x_grad, weight ? gradient_for(*weight, terms) : Tensor()};
}

Tensor layer_norm_kernel(const Tensor& x, const optional<Tensor>& weight,
                         const optional<Tensor>& bias, double epsilon,
                         const optional<int64_t>& axis) {
  return normalise(x, Norm(x, weight, bias, epsilon, axis, true));
}

Tensor rms_norm_kernel(const Tensor& x, const optional<Tensor>& weight, double epsilon,
                       const optional<int64_t>& axis) {
  return normalise(x, Norm(x, weight, none, epsilon, axis, false));
}

std::vector<Tensor> layer_norm_grad(const Tensor& x, const optional<Tensor>& weight,
                                    const optional<Tensor>& bias, const Tensor& out_grad,
                                    double epsilon, const optional<int64_t>& axis) {
  std::vector<Tensor> grads =
      norm_grads(x, weight, out_grad, Norm(x, weight, bias, epsilon, axis, true));
  grads.push_back(bias ? own_gradient_for(*bias, out_grad) : Tensor());
  return grads;
}

std::vector<Tensor> rms_norm_grad(const Tensor& x, const optional<Tensor>& weight,
                                  const Tensor& out_grad, double epsilon,
                                  const optional<int64_t>& axis) {
  return norm_grads(x, weight, out_grad, Norm(x, weight, none, epsilon, axis, false));
}

}  // namespace

OW_BUILTIN(layer_norm,
           "(x - mean) / sqrt(var + epsilon) * weight + bias over the axes from `axis` on: by "
           "default those of the weight, or the last.")
    .Inputs({"X", Optional("Weight"), Optional("Bias")})
    .Outputs({"Out"})
    .Attrs({"epsilon: double = 1e-5", "axis: optional<int64_t>"})
    .SetKernelFn(OW_KERNEL(layer_norm_kernel));
OW_BUILTIN_GRAD(layer_norm)
    .Inputs({"X", Optional("Weight"), Optional("Bias"), Grad("Out")})
    .Outputs({Grad("X"), Grad(Optional("Weight")), Grad(Optional("Bias"))})
    .Attrs({"epsilon: double", "axis: optional<int64_t>"})
    .SetKernelFn(OW_KERNEL(layer_norm_grad));

OW_BUILTIN(rms_norm,
           "x / sqrt(mean(x * x) + epsilon) * weight, over the axes that layer_norm takes.")
    .Inputs({"X", Optional("Weight")})
    .Outputs({"Out"})
    .Attrs({"epsilon: double = 1e-6", "axis: optional<int64_t>"})
    .SetKernelFn(OW_KERNEL(rms_norm_kernel));
OW_BUILTIN_GRAD(rms_norm)
    .Inputs({"X", Optional("Weight"), Grad("Out")})
    .Outputs({Grad("X"), Grad(Optional("Weight"))})
    .Attrs({"epsilon: double", "axis: optional<int64_t>"})
    .SetKernelFn(OW_KERNEL(rms_norm_grad));

}  // namespace opwright::ops
