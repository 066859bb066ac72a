// Ranges and random numbers. The random ones follow Paddle's distributions, but not its sequence.
#include <cmath>

#include "ops/paddle/function.h"

namespace opwright::paddle_api {
namespace {

Tensor linspace(double start, double stop, int64_t count, DataType dtype) {
  OW_CHECK_VALUE(count >= 0, "the count ", count, " is negative");
  const double step = count > 1 ? (stop - start) / static_cast<double>(count - 1) : 0;
  Tensor points = ow::scale(positions(count).cast(DataType::FLOAT64), step, start);
  if (count > 1) points.slice(count - 1, count).fill_(stop);
  return points.cast(dtype);
}

Tensor eye(int64_t rows, int64_t columns, DataType dtype) {
  Tensor matrix = ow::zeros({rows, columns == -1 ? rows : columns}, dtype);
  matrix.as_strided({rows < matrix.dim(1) ? rows : matrix.dim(1)}, {matrix.dim(1) + 1}).fill_(true);
  return matrix;
}

// In [0, 1), as float64. The seed 0 asks for fresh numbers.
Tensor fractions(const Shape& shape, int seed) {
  constexpr int64_t kSteps = int64_t{1} << 53;
  const Tensor steps = ow::randint(0, kSteps, shape, DataType::INT64, {seed != 0, seed});
  return ow::divide(steps.cast(DataType::FLOAT64), kSteps);
}

Tensor uniform(IntArray shape, DataType dtype, double low, double high, int seed) {
  const Tensor values = ow::scale(fractions(shape, seed), high - low, low).cast(dtype);
  // Rounding to a narrower dtype can reach the upper bound.
  return ow::where(ow::less(values, high), values, low).cast(dtype);
}

// By the Box-Muller transform.
Tensor gaussian(IntArray shape, double mean, double deviation, int seed, DataType dtype) {
  Shape pairs{2};
  for (const int64_t size : shape) pairs.push_back(size);
  const Tensor both = fractions(pairs, seed);
  const Tensor radius = ow::sqrt(ow::scale(ow::log1p(ow::negative(both.slice(0, 1))), -2));
  const Tensor normal = ow::multiply(radius, ow::cos(ow::scale(both.slice(1, 2), 2 * M_PI)));
  return ow::scale(normal, deviation, mean).cast(dtype).view(shape);
}

Tensor randperm(int64_t count, DataType dtype) {
  return ow::argsort(fractions({count}, 0)).cast(dtype);
}

Tensor bernoulli(const Tensor& odds) {
  return ow::less(fractions(odds.dims(), 0), odds).cast(odds.dtype());
}

// The first to finish among exponential clocks whose rates are the weights.
Tensor multinomial(const Tensor& weights, int64_t count, bool replacement) {
  const int64_t least = replacement ? 1 : count;
  OW_CHECK_VALUE(
      count > 0 && *ow::all(ow::greater_equal(weights, 0)).data<bool>() &&
          *ow::all(ow::greater_equal(ow::sum(ow::greater(weights, 0), -1), least)).data<bool>(),
      "the count must be above 0, no weight negative, and at least ", least,
      " in each row positive");
  const auto draw = [&](int64_t k) {
    const Tensor times = ow::negative(ow::log1p(ow::negative(fractions(weights.dims(), 0))));
    return ow::topk(ow::divide(weights, ow::maximum(times, 1e-300)), k).second;
  };
  if (!replacement) return draw(count);
  std::vector<Tensor> draws;
  while (static_cast<int64_t>(draws.size()) < count) draws.push_back(draw(1));
  return ow::concat(draws, -1);
}

OW_PADDLE_CPU_FUNCTION(multinomial);
OW_PADDLE_CPU_FUNCTION(linspace);
OW_PADDLE_CPU_FUNCTION(eye);
OW_PADDLE_CPU_FUNCTION(uniform);
OW_PADDLE_CPU_FUNCTION(gaussian);
OW_PADDLE_CPU_FUNCTION(randperm);
OW_PADDLE_CPU_FUNCTION(bernoulli);

}  // namespace
}  // namespace opwright::paddle_api
