// Running sums, accumulated with more precision than their dtype has.
#include "ops/builtin.h"
#include "ops/layout.h"
#include "ops/lines.h"
#include "ops/reference/reference.h"
#include "ops/rules.h"

namespace opwright::ops {
namespace {

template <typename T, typename Accumulator>
void running_sum(const T* x, T* out, int64_t length, int64_t step) {
  Accumulator sum = 0;
  for (int64_t i = 0; i < length * step; i += step) out[i] = static_cast<T>(sum += x[i]);
}

// No type is wider and as fast, so each addition's rounding error is found exactly and carried
// along.
void compensated_running_sum(const double* x, double* out, int64_t length, int64_t step) {
  double sum = 0;
  double lost = 0;
  for (int64_t i = 0; i < length * step; i += step) {
    const double next = sum + x[i];
    const double added = next - sum;
    lost += (sum - (next - added)) + (x[i] - added);
    sum = next;
    out[i] = lost == lost ? sum + lost : sum;  // An infinity leaves NaN in `lost`.
  }
}

// The parts of complex numbers are two interleaved real sums.
template <typename T>
void sum_lines(const Tensor& x, const Tensor& out, int axis, DataType seen_as,
               void (*sum)(const T*, T*, int64_t, int64_t)) {
  const int64_t length = x.dim(axis);
  const int parts = is_complex(seen_as) ? 2 : 1;
  for_each_line(axis, 4, {{x, seen_as}}, {{out, seen_as}}, [=](const Lines& lines) {
    for (int part = 0; part < parts; ++part)
      sum(lines.as<T>(0) + part, lines.as<T>(1) + part, length, parts);
  });
}

Tensor cumsum_kernel(const Tensor& input, const optional<int64_t>& given_axis,
                     const optional<DataType>& given) {
  const DataType dtype = total_dtype(input.dtype(), given);
  const Tensor typed = given ? as_dtype(input, dtype) : input;
  const Tensor x = given_axis ? typed : reshaped(typed, typed.numel());
  const int axis = x.dims().normalize_axis(given_axis.get_value_or(0));
  Tensor out = empty(x.dims(), dtype);
  if (use_reference()) {
    reference::cumsum(out, x, axis);
  } else if (real_dtype(dtype) == DataType::FLOAT64) {
    sum_lines<double>(x, out, axis, dtype, compensated_running_sum);
  } else if (is_inexact(dtype)) {
    sum_lines<float>(x, out, axis, working_dtype(dtype), running_sum<float, double>);
  } else {
    sum_lines<uint64_t>(x, out, axis, size_of(dtype) == 8 ? dtype : DataType::INT64,
                        running_sum<uint64_t, uint64_t>);
  }
  return out;
}

}  // namespace

OW_BUILTIN(cumsum,
           "Running sums, in the dtype that sum gives. With no axis, of the flattened array.")
    .Alias("cumulative_sum")
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"axis: optional<int64_t>", "dtype: optional<DataType>"})
    .SetKernelFn(OW_KERNEL(cumsum_kernel));

}  // namespace opwright::ops
