#include "sdk/checking/nested_tensors.h"

#include <opwright/creation.h>

#include <cmath>
#include <limits>

#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

void collect(const OwValue& value, std::vector<Tensor*>& found) {
  if (value.kind == OW_VALUE_TENSOR)
    found.push_back(const_cast<Tensor*>(&detail::tensor_in(value)));
  if (value.kind != OW_VALUE_LIST) return;
  for (const OwValue& item : std::span(value.items, value.size)) collect(item, found);
}

template <typename T>
Precision precision_as() {
  using Limits = std::numeric_limits<T>;
  return {Limits::epsilon(), Limits::max(),
          std::is_same_v<T, float16> ? Limits::denorm_min() : Limits::min()};
}

}  // namespace

std::vector<Tensor> tensors_in(const OwValue& value) {
  std::vector<Tensor*> found;
  collect(value, found);
  std::vector<Tensor> tensors;
  tensors.reserve(found.size());
  for (const Tensor* tensor : found) tensors.push_back(*tensor);
  return tensors;
}

std::vector<Tensor> tensors_in(const Values& values) {
  OwValue list{OW_VALUE_LIST, static_cast<uint32_t>(values.size()), {}};
  list.items = const_cast<OwValue*>(values.begin());
  return tensors_in(list);
}

Values map_tensors(const Values& values, const std::function<Tensor(const Tensor&)>& replace) {
  Values copy = values;
  std::vector<Tensor*> found;
  for (const OwValue& value : copy) collect(value, found);
  for (Tensor* tensor : found) *tensor = replace(*tensor);
  return copy;
}

Values dense_copies(const Values& values) {
  return map_tensors(values, [](const Tensor& tensor) { return tensor.clone(); });
}

Values items_of(const OwValue& list) {
  Values items;
  for (const OwValue& item : tensors_of(list)) items.push_copy(item);
  return items;
}

DataType widest_of(DataType dtype) {
  return is_complex(dtype) ? DataType::COMPLEX128 : is_floating(dtype) ? DataType::FLOAT64 : dtype;
}

Values widened(const Values& values) {
  return map_tensors(values,
                     [](const Tensor& tensor) { return tensor.cast(widest_of(tensor.dtype())); });
}

Values cast_like(const Values& values, const Values& like) {
  const std::vector<Tensor> counterparts = tensors_in(like);
  auto next = counterparts.begin();
  return map_tensors(values, [&](const Tensor& tensor) { return tensor.cast(next++->dtype()); });
}

std::vector<int64_t> unravel(int64_t position, Dims shape) {
  std::vector<int64_t> index(shape.size());
  for (int axis = shape.size() - 1; axis >= 0; position /= shape[axis--]) {
    index[axis] = position % shape[axis];
  }
  return index;
}

std::vector<double> numbers_of(const Tensor& tensor) {
  const bool has_parts = is_complex(tensor.dtype());
  std::vector<double> numbers(tensor.numel() * (has_parts ? 2 : 1));
  from_blob(numbers.data(), tensor.dims(), has_parts ? DataType::COMPLEX128 : DataType::FLOAT64)
      .copy_(tensor);
  return numbers;
}

Tensor tensor_of(std::span<const double> numbers, Dims shape, DataType dtype) {
  const DataType wide = is_complex(dtype) ? DataType::COMPLEX128 : DataType::FLOAT64;
  return from_blob(const_cast<double*>(numbers.data()), shape, wide).cast(dtype);
}

std::string spell_values(const Tensor& tensor) {
  const auto spell_as = [&]<typename T>(T /*type*/) {
    const Tensor dense = tensor.cast(dtype_of<T>).contiguous();
    return join(std::span(dense.data<T>(), dense.numel()), [](T number) { return concat(number); });
  };
  if (is_complex(tensor.dtype()))
    return join(numbers_of(tensor), [](double part) { return concat(part); });
  if (!is_floating(tensor.dtype()))
    return is_unsigned(tensor.dtype()) ? spell_as(uint64_t{}) : spell_as(int64_t{});
  return tensor.dtype() == DataType::FLOAT64 ? spell_as(double{}) : spell_as(float{});
}

Precision precision_of(DataType dtype) {
  if (dtype == DataType::FLOAT16) return precision_as<float16>();
  if (dtype == DataType::BFLOAT16) return precision_as<bfloat16>();
  return widest_of(dtype) == dtype ? precision_as<double>() : precision_as<float>();
}

double arithmetic_epsilon(DataType dtype) {
  return precision_of(is_half(dtype) ? DataType::FLOAT32 : dtype).epsilon;
}

double largest_finite_magnitude(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) {
    if (std::isfinite(number)) largest = std::max(largest, std::abs(number));
  }
  return largest;
}

double root_mean_square(std::span<const double> numbers) {
  const double largest = largest_finite_magnitude(numbers);
  if (largest == 0) return 0;
  double sum = 0;
  double count = 0;
  for (const double number : numbers) {
    if (!std::isfinite(number)) continue;
    sum += (number / largest) * (number / largest);
    ++count;
  }
  return largest * std::sqrt(sum / count);
}

}  // namespace opwright::sdk
