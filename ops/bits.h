// For ops that only move elements, and so need one loop for each element size.
#pragma once

#include <opwright/dtype.h>

namespace opwright::ops {

// Calls visit(T{}) with a type of the size of `dtype`.
template <typename Visit>
auto with_bits_of(DataType dtype, const Visit& visit) {
  switch (size_of(dtype)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    case 8:
      return visit(uint64_t{});
    default:
      return visit(complex128{});
  }
}

}  // namespace opwright::ops
