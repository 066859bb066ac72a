#include "ops/gemm.h"

// GCC 12 warns of the undefined vectors in its own AVX-512 header.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#define EIGEN_DONT_PARALLELIZE
#define EIGEN_NO_DEBUG
#define EIGEN_STACK_ALLOCATION_LIMIT 32768
#include <Eigen/Core>

namespace opwright::ops {
namespace {

// Eigen's public product picks among algorithms by size and layout, and they round differently.
// This is its blocked kernel alone.
template <int OrderA, int OrderB, typename T>
void blocked_product(ProductSize size, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
  using Eigen::Dynamic;
  using Eigen::RowMajor;
  Eigen::internal::gemm_blocking_space<RowMajor, T, T, Dynamic, Dynamic, Dynamic> blocking(
      size.rows, size.columns, size.depth, 1, true);
  Eigen::internal::general_matrix_matrix_product<Eigen::Index, T, OrderA, false, T, OrderB, false,
                                                 RowMajor, 1>::run(size.rows, size.columns,
                                                                   size.depth, a.data,
                                                                   OrderA == RowMajor
                                                                       ? a.row_step
                                                                       : a.column_step,
                                                                   b.data,
                                                                   OrderB == RowMajor
                                                                       ? b.row_step
                                                                       : b.column_step,
                                                                   c.data, 1, c.row_step, T(1),
                                                                   blocking);
}

// Needs dense rows in `b`.
template <typename T>
void row_by_row(ProductSize size, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
  for (int64_t row = 0; row < size.rows; ++row) {
    T* __restrict const sums = c.from(row, 0).data;
    for (int64_t k = 0; k < size.depth; ++k) {
      const T factor = *a.from(row, k).data;
      const T* __restrict const terms = b.from(k, 0).data;
      for (int64_t column = 0; column < size.columns; ++column)
        sums[column] += factor * terms[column];
    }
  }
}

}  // namespace

template <typename T>
void add_product(ProductSize size, Matrix<const T> a, Matrix<const T> b, Matrix<T> c) {
  using Eigen::ColMajor;
  using Eigen::RowMajor;
  if constexpr (std::is_integral_v<T>) {
    row_by_row(size, a, b, c);
  } else if (a.column_step == 1) {
    (b.column_step == 1 ? blocked_product<RowMajor, RowMajor, T>
                        : blocked_product<RowMajor, ColMajor, T>)(size, a, b, c);
  } else {
    (b.column_step == 1 ? blocked_product<ColMajor, RowMajor, T>
                        : blocked_product<ColMajor, ColMajor, T>)(size, a, b, c);
  }
}

#define OW_INSTANTIATE(T) \
  template void add_product(ProductSize, Matrix<const T>, Matrix<const T>, Matrix<T>)
OW_INSTANTIATE(float);
OW_INSTANTIATE(double);
OW_INSTANTIATE(uint32_t);
OW_INSTANTIATE(uint64_t);

}  // namespace opwright::ops
