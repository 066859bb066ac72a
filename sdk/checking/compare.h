// Compares a result with its reference. Nothing is broadcast or cast.
#pragma once

#include "sdk/checking/comparison.h"
#include "sdk/checking/tolerance.h"
#include "sdk/core/values.h"

namespace opwright::sdk {

// `==`, with NaN equal to NaN.
inline constexpr CompareOptions kExact{.defaults = Defaults::kExact, .equal_nan = true};

// Each side is a tensor, NONE, or a list of such values.
Comparison compare(const OwValue& actual, const OwValue& expected,
                   const CompareOptions& options = {});

inline Comparison compare(const Tensor& actual, const Tensor& expected,
                          const CompareOptions& options = {}) {
  return compare(actual.as_value(), expected.as_value(), options);
}

}  // namespace opwright::sdk
