#include "ops/reference/lines.h"

#include <cmath>

namespace opwright::ops::reference {

Tensor with_axes_last(const Tensor& x, uint64_t axes) {
  Shape shape;
  Shape strides;
  for (const uint64_t moved : {0, 1}) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if ((axes >> axis & 1) != moved) continue;
      shape.push_back(x.dims()[axis]);
      strides.push_back(x.strides()[axis]);
    }
  }
  return x.as_strided(shape, strides);
}

Long largest_of(const std::vector<Long>& line) {
  Long largest = -HUGE_VALL;
  for (const Long value : line) {
    if (std::isnan(value)) return value;
    if (value > largest || (value == largest && !std::signbit(value))) largest = value;
  }
  return largest;
}

}  // namespace opwright::ops::reference
