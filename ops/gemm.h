// One thread's matrix product.
#pragma once

#include <cstdint>

namespace opwright::ops {

// One of the two steps is 1.
template <typename T>
struct Matrix {
  T* data;
  int64_t row_step;
  int64_t column_step;

  Matrix from(int64_t row, int64_t column) const {
    return {data + row * row_step + column * column_step, row_step, column_step};
  }
};

struct ProductSize {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// c += a b, where `c` has dense rows. Its bits depend on the sizes, and not on the layouts. T is
// float or double, or uint32_t or uint64_t, for which `b` needs dense rows too.
template <typename T>
void add_product(ProductSize size, Matrix<const T> a, Matrix<const T> b, Matrix<T> c);

}  // namespace opwright::ops
