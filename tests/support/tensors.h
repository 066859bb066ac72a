#pragma once

#include <gmock/gmock.h>
#include <opwright/creation.h>

#include <vector>

#include "sdk/core/runtime.h"

namespace opwright {

inline std::vector<double> values_of(const Tensor& tensor) {
  const Tensor dense = tensor.cast(DataType::FLOAT64);
  return {dense.data<double>(), dense.data<double>() + dense.numel()};
}

// 0, 1, 2, ... in row-major order.
inline Tensor counting(const Shape& shape) {
  Tensor tensor = empty(shape);
  for (int64_t i = 0; i < tensor.numel(); ++i) tensor.data<float>()[i] = static_cast<float>(i);
  return tensor;
}

inline auto FailsWith(const char* words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

}  // namespace opwright
