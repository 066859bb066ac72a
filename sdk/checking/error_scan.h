// The vector loop that measures how two dense runs of elements differ.
#pragma once

#include <array>

#include "sdk/checking/tolerance.h"
#include "sdk/core/per_instruction_set.h"

namespace opwright::sdk {

enum Measure : uint8_t { kAbsolute, kRelative, kUlps, kMeasures };

struct ErrorScan {
  int64_t mismatched = 0;
  int64_t unlike = 0;  // elements off by more than half their reference
  // A NaN or infinity on one side only is infinitely wrong by every measure.
  std::array<double, kMeasures> worst{};
  // Over the pairs that are finite. Wider than any element, so that sums cannot overflow.
  long double error_sum = 0;
  long double magnitude_sum = 0;
  // Of the reference, and infinite if any of that is not finite.
  double largest_magnitude = 0;
  bool all_nan = false;
};

struct Scanner {
  // What `scan` reads: halves are widened to float32, and integers to 64 bits.
  DataType loop_dtype;
  // With `only_mismatched`, elements within tolerance do not count towards `worst`.
  ErrorScan (*scan)(const void* actual, const void* expected, int64_t count,
                    const Tolerance& tolerance, bool only_mismatched);
  double smallest_step;  // between subnormals
};

OW_DECLARE_PER_SET(Scanner scanner_for(DataType dtype))
inline Scanner scanner_for(DataType dtype) { return OW_FOR_THIS_CPU(scanner_for)(dtype); }

}  // namespace opwright::sdk
