// Ops that pick elements.
#include "ops/reference/elementwise.h"
#include "ops/reference/reference.h"

namespace opwright::ops::reference {
namespace {

// Where, in `target` read in row-major order, each element of `indices` points.
std::vector<int64_t> flat_positions(const Tensor& indices, const Tensor& target) {
  const int64_t size = target.dim(1);
  const int64_t inners = target.dim(2);
  std::vector<int64_t> positions;
  for (const Integer index : read<Integer>(indices)) {
    const auto count = static_cast<int64_t>(positions.size());
    const int64_t outer = count / inners / indices.dim(1);
    positions.push_back((outer * size + static_cast<int64_t>((index + size) % size)) * inners +
                        count % inners);
  }
  return positions;
}

std::vector<int64_t> true_positions(const Tensor& mask) {
  const std::vector<Integer> truths = read<Integer>(as_dtype(mask, DataType::BOOL));
  std::vector<int64_t> positions;
  for (int64_t i = 0; i < mask.numel(); ++i) {
    if (truths[i] != 0) positions.push_back(i);
  }
  return positions;
}

void pick(Tensor& out, const Tensor& x, const std::vector<int64_t>& positions) {
  with_values_of<double>(x.dtype(), [&](auto zero) {
    const auto values = read<decltype(zero)>(x);
    std::vector<decltype(zero)> picked(positions.size());
    for (size_t i = 0; i < positions.size(); ++i) picked[i] = values[positions[i]];
    write(out, picked);
  });
}

}  // namespace

Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y, DataType dtype) {
  const Shape shape = broadcast_shapes({condition.dims(), x.dims(), y.dims()});
  return with_values_of<double>(dtype, [&](auto zero) {
    const auto chosen = read_operand<decltype(zero)>(x, dtype, shape);
    auto results = read_operand<decltype(zero)>(y, dtype, shape);
    for (const int64_t i : true_positions(expanded(condition, shape))) results[i] = chosen[i];
    return make(shape, dtype, results);
  });
}

void take(Tensor& out, const Tensor& x, const Tensor& indices) {
  pick(out, x, flat_positions(indices, x));
}

void put(Tensor& out, const Tensor& indices, const Tensor& values) {
  const std::vector<int64_t> positions = flat_positions(indices, out);
  with_values_of<double>(out.dtype(), [&](auto zero) {
    const auto given = read<decltype(zero)>(values);
    auto results = read<decltype(zero)>(out);
    for (size_t i = 0; i < positions.size(); ++i) results[positions[i]] = given[i];
    write(out, results);
  });
}

Tensor masked_select(const Tensor& x, const Tensor& mask) {
  const std::vector<int64_t> positions = true_positions(mask);
  Tensor out = empty(positions.size(), x.dtype());
  pick(out, x, positions);
  return out;
}

std::vector<Tensor> nonzero(const Tensor& x) {
  const std::vector<int64_t> positions = true_positions(x);
  std::vector<Tensor> coordinates;
  for (int axis = 0; axis < x.ndim(); ++axis) {
    std::vector<Integer> values(positions.size());
    for (size_t i = 0; i < positions.size(); ++i)
      values[i] = positions[i] / count_of(x.dims(), axis + 1) % x.dim(axis);
    coordinates.push_back(make(values.size(), DataType::INT64, values));
  }
  return coordinates;
}

}  // namespace opwright::ops::reference
