// Dense loops that change an element type.
#pragma once

#include <opwright/dtype.h>

#include "sdk/core/per_instruction_set.h"

namespace opwright::sdk {

using ConvertFn = void (*)(void* destination, const void* source, int64_t count);

// Reals round to nearest even, once. A real becomes an integer by truncation and saturates, with
// NaN as 0; an integer wraps. A complex number loses its imaginary part. Non-zero is true.
OW_DECLARE_PER_SET(ConvertFn converter(DataType to, DataType from))
inline ConvertFn converter(DataType to, DataType from) {
  return OW_FOR_THIS_CPU(converter)(to, from);
}

}  // namespace opwright::sdk
