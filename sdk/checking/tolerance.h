// How close two elements must be: |actual - expected| <= atol + rtol * |expected|.
#pragma once

#include <opwright/dtype.h>

#include <optional>

namespace opwright::sdk {

// What applies to floating-point and complex dtypes where a tolerance is unset. For integers and
// bools an unset tolerance is always 0.
enum class Defaults : uint8_t {
  kPerDType,  // PyTorch's
  kExact,
  kLoose,  // rtol 5e-5 and atol 1e-2, as in Paddle's custom-op tests
};

struct CompareOptions {
  Defaults defaults = Defaults::kPerDType;
  std::optional<double> rtol = std::nullopt;
  std::optional<double> atol = std::nullopt;
  bool equal_nan = false;
};

struct Tolerance {
  double rtol = 0;
  double atol = 0;
  bool equal_nan = false;
  // A default atol can exceed every true value, so with one the result must also resemble the
  // reference as a whole.
  bool needs_likeness = false;

  bool is_exact() const { return rtol == 0 && atol == 0; }
};

// Throws if a tolerance is negative or NaN.
void validate(const CompareOptions& options);
Tolerance tolerance_for(DataType dtype, const CompareOptions& options);

}  // namespace opwright::sdk
