// conv2d, as products of the filters with patches that are unfolded a few rows at a time.
#include "ops/convolution.h"

#include <opwright/promotion.h>

#include <algorithm>
#include <memory>

#include "ops/builtin.h"
#include "ops/gemm.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

constexpr int64_t kPatchesAtOnce = 384;

int64_t setting_for(const IntArray& values, int axis, const char* keyword, int64_t least) {
  OW_CHECK_VALUE(values.size() == 1 || values.size() == 2, keyword, " is ", values,
                 ", but must be one number or two");
  const int64_t value = values[values.size() == 1 ? 0 : axis];
  OW_CHECK_VALUE(value >= least && value <= INT32_MAX, keyword, " is ", values,
                 ", but must be from ", least, " to ", INT32_MAX);
  return value;
}

Convolution check_geometry(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias,
                           const IntArray& stride, const IntArray& padding,
                           const IntArray& dilation, int64_t groups) {
  OW_CHECK_VALUE(
      x.ndim() == 4 && weight.ndim() == 4, "shapes ", x.dims(), " and ", weight.dims(),
      " must be (images, channels, height, width) and (filters, channels / groups, height, width)");
  OW_CHECK_VALUE(
      groups > 0 && x.dim(1) % groups == 0 && x.dim(1) / groups == weight.dim(1) &&
          weight.dim(0) % groups == 0,
      "shapes ", x.dims(), " and ", weight.dims(), " do not go with groups=", groups,
      ": it must divide the filters, and the weight must have the channels of one group");
  OW_CHECK_VALUE(!bias || bias->dims() == Shape(weight.dim(0)), "input 'bias' has shape ",
                 bias->dims(), ", but there are ", weight.dim(0), " filters");
  const auto sweep = [&](int axis) {
    Sweep s{x.dim(2 + axis),
            weight.dim(2 + axis),
            setting_for(stride, axis, "stride", 1),
            setting_for(padding, axis, "padding", 0),
            setting_for(dilation, axis, "dilation", 1),
            0};
    const int64_t padded = s.input + 2 * s.padding;
    OW_CHECK_VALUE(s.kernel > 0 && padded > 0 && s.kernel - 1 <= (padded - 1) / s.dilation,
                   "a kernel of shape ", weight.dims(), " with dilation ", dilation,
                   " does not fit shape ", x.dims(), " with padding ", padding);
    s.output = (padded - 1 - (s.kernel - 1) * s.dilation) / s.stride + 1;
    return s;
  };
  return {x.dim(0), groups, weight.dim(1), weight.dim(0) / groups, sweep(0), sweep(1)};
}

// One output row's values under one tap of the kernel. `row` is null in the padding.
template <typename T>
void unfold_row(const Sweep& across, int64_t tap, const T* __restrict row, T* __restrict out) {
  const auto first_reaching = [&](int64_t column) {
    const int64_t distance = column - across.source(0, tap);
    return std::clamp<int64_t>((distance + across.stride - 1) / across.stride, 0, across.output);
  };
  const int64_t begin = row != nullptr ? first_reaching(0) : 0;
  const int64_t end = row != nullptr ? first_reaching(across.input) : 0;
  const int64_t shift = across.source(0, tap);
  for (int64_t i = 0; i < begin; ++i) out[i] = 0;
  if (across.stride == 1) {
    for (int64_t i = begin; i < end; ++i) out[i] = row[i + shift];
  } else {
    for (int64_t i = begin; i < end; ++i) out[i] = row[i * across.stride + shift];
  }
  for (int64_t i = end; i < across.output; ++i) out[i] = 0;
}

// A matrix with a row for each channel and tap, and a column for each position of the output rows.
template <typename T>
void unfold(const Convolution& c, const T* planes, int64_t first_row, int64_t rows, T* out) {
  for (int64_t channel = 0; channel < c.channels; ++channel) {
    for (int64_t i = 0; i < c.down.kernel; ++i) {
      for (int64_t j = 0; j < c.across.kernel; ++j) {
        for (int64_t row = first_row; row < first_row + rows; ++row, out += c.across.output) {
          const int64_t source = c.down.source(row, i);
          const bool inside = source >= 0 && source < c.down.input;
          unfold_row(c.across, j,
                     inside ? planes + (channel * c.down.input + source) * c.across.input : nullptr,
                     out);
        }
      }
    }
  }
}

template <typename T>
void convolve(const Convolution& c, const T* x, const T* weight, const T* bias, T* out) {
  const int64_t depth = c.channels * c.down.kernel * c.across.kernel;
  const int64_t plane = c.down.output * c.across.output;
  const int64_t band_rows = std::clamp<int64_t>(kPatchesAtOnce / c.across.output, 1, c.down.output);
  const int64_t bands = (c.down.output - 1) / band_rows + 1;
  const int64_t band_size = depth * band_rows * c.across.output;
  const int64_t grain = 16 * kDefaultGrain / (band_size * (c.filters + 16) + 1);
  parallel_for(c.images * c.groups * bands, Grain{grain}, [&](int64_t begin, int64_t end) {
    const std::unique_ptr<T[]> patches(new T[band_size]);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t unit = i / bands;  // an image's group
      const int64_t first_filter = unit % c.groups * c.filters;
      const int64_t first_row = i % bands * band_rows;
      const int64_t rows = std::min(band_rows, c.down.output - first_row);
      const int64_t columns = rows * c.across.output;
      const Matrix<T> sums{out + unit * c.filters * plane + first_row * c.across.output, plane, 1};
      for (int64_t f = 0; f < c.filters; ++f) {
        std::fill_n(sums.from(f, 0).data, columns, bias != nullptr ? bias[first_filter + f] : 0);
      }
      if (depth == 0) continue;
      unfold(c, x + unit * c.channels * c.down.input * c.across.input, first_row, rows,
             patches.get());
      add_product<T>({c.filters, columns, depth}, {weight + first_filter * depth, depth, 1},
                     {patches.get(), columns, 1}, sums);
    }
  });
}

Tensor conv2d_kernel(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias,
                     IntArray stride, IntArray padding, IntArray dilation, int64_t groups) {
  require_kind(x, "x", kFloats);
  require_kind(weight, "weight", kFloats);
  if (bias) require_kind(*bias, "bias", kFloats);
  const Convolution geometry = check_geometry(x, weight, bias, stride, padding, dilation, groups);
  const DataType dtype = result_type(x, weight, bias.get_value_or(x));
  const auto dense = [&](const Tensor& t) {
    return t.defined() ? as_dtype(t, working_dtype(dtype)).contiguous() : t;
  };
  const Tensor inputs[] = {dense(x), dense(weight), dense(bias.get_value_or({}))};
  Tensor out = empty({x.dim(0), weight.dim(0), geometry.down.output, geometry.across.output},
                     working_dtype(dtype));
  if (out.numel() == 0) return as_dtype(out, dtype);
  if (use_reference()) {
    reference::conv2d(out, geometry, inputs[0], inputs[1], inputs[2]);
  } else {
    OW_DISPATCH_FLOATING_TYPES(out.dtype(), "the op", [&] {
      convolve(geometry, inputs[0].data<data_t>(), inputs[1].data<data_t>(),
               static_cast<const data_t*>(inputs[2].data()), out.data<data_t>());
    });
  }
  return as_dtype(out, dtype);
}

}  // namespace

OW_BUILTIN(conv2d,
           "Cross-correlates (images, channels, height, width) with (filters, channels / groups, "
           "height, width).")
    .Inputs({"X", "Weight", Optional("Bias")})
    .Outputs({"Out"})
    .Attrs({"stride: IntArray = 1", "padding: IntArray = 0", "dilation: IntArray = 1",
            "groups: int64_t = 1"})
    .SetKernelFn(OW_KERNEL(conv2d_kernel));

}  // namespace opwright::ops
