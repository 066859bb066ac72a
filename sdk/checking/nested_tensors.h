// The tensors inside arguments and results, and their elements as plain numbers.
#pragma once

#include <functional>
#include <vector>

#include "sdk/core/values.h"

namespace opwright::sdk {

// In order, through lists.
std::vector<Tensor> tensors_in(const OwValue& value);
std::vector<Tensor> tensors_in(const Values& values);

// A copy with each tensor replaced.
Values map_tensors(const Values& values, const std::function<Tensor(const Tensor&)>& replace);

Values dense_copies(const Values& values);

// The items of a list.
Values items_of(const OwValue& list);

constexpr bool is_inexact(DataType dtype) { return is_floating(dtype) || is_complex(dtype); }
// float64 or complex128 for an inexact dtype.
DataType widest_of(DataType dtype);
// A copy with each inexact tensor in the widest dtype of its kind, and every tensor dense.
Values widened(const Values& values);
// A copy with each tensor in the dtype of its counterpart in `like`.
Values cast_like(const Values& values, const Values& like);

// The index of the element at this position in row-major order.
std::vector<int64_t> unravel(int64_t position, Dims shape);

// In row-major order. A complex element is two numbers.
std::vector<double> numbers_of(const Tensor& tensor);
Tensor tensor_of(std::span<const double> numbers, Dims shape, DataType dtype);

// In row-major order, each with the fewest digits that identify it.
std::string spell_values(const Tensor& tensor);

// Of an inexact dtype, or its parts.
struct Precision {
  double epsilon;
  double largest;
  double negligible;  // a subnormal step in float16, and else what flushing subnormals loses
};
Precision precision_of(DataType dtype);
// A kernel computes with halves in float32.
double arithmetic_epsilon(DataType dtype);

double largest_finite_magnitude(std::span<const double> numbers);
// Of the finite ones, without overflow.
double root_mean_square(std::span<const double> numbers);

}  // namespace opwright::sdk
