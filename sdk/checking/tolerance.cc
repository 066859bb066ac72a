#include "sdk/checking/tolerance.h"

#include "sdk/core/errors.h"

namespace opwright::sdk {
namespace {

Tolerance default_tolerance(DataType dtype, Defaults defaults) {
  if (defaults == Defaults::kExact || !(is_floating(dtype) || is_complex(dtype))) return {};
  if (defaults == Defaults::kLoose) return {.rtol = 5e-5, .atol = 1e-2};
  switch (dtype) {
    case DataType::FLOAT16:
      return {.rtol = 1e-3, .atol = 1e-5};
    case DataType::BFLOAT16:
      return {.rtol = 1.6e-2, .atol = 1e-5};
    case DataType::FLOAT32:
    case DataType::COMPLEX64:
      return {.rtol = 1.3e-6, .atol = 1e-5};
    default:
      return {.rtol = 1e-7, .atol = 1e-7};
  }
}

}  // namespace

void validate(const CompareOptions& options) {
  for (const auto& [name, value] : {std::pair("rtol", options.rtol), {"atol", options.atol}}) {
    if (value && !(*value >= 0))
      fail(OW_ERROR_VALUE, name, " is ", *value, ", but must be at least 0");
  }
}

Tolerance tolerance_for(DataType dtype, const CompareOptions& options) {
  const Tolerance fallback = default_tolerance(dtype, options.defaults);
  return {.rtol = options.rtol.value_or(fallback.rtol),
          .atol = options.atol.value_or(fallback.atol),
          .equal_nan = options.equal_nan,
          .needs_likeness = !options.atol && fallback.atol > 0};
}

}  // namespace opwright::sdk
