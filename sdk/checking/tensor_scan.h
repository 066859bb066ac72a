// One threaded pass over two tensors of the same shape and dtype, with any strides.
#pragma once

#include <opwright/tensor.h>

#include <vector>

#include "sdk/checking/likeness.h"

namespace opwright::sdk {

inline constexpr size_t kMismatchesShown = 5;

// Elements are named by their position in row-major order.
struct TensorScan {
  int64_t mismatched = 0;
  std::vector<int64_t> first_mismatches;
  // Over the mismatched elements if there are any, and else over all.
  std::array<double, kMeasures> worst{};
  std::array<int64_t, kMeasures> worst_at{};
  // Looked for only if the tolerance needs likeness. The whole tensor is row -1.
  std::optional<RowJudge::Row> unlike;
  double largest_magnitude = 0;
  bool all_nan = false;
};

// The tensors must have elements. The findings do not depend on the number of threads.
TensorScan scan_tensors(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance);

}  // namespace opwright::sdk
