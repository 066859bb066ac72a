// Copies a 2-d block of elements between any two layouts.
#pragma once

#include <cstddef>

#include "sdk/core/per_instruction_set.h"
#include "sdk/core/tiling.h"

namespace opwright::sdk {

using StridedCopyFn = void (*)(void* destination, TileSteps to, const void* source, TileSteps from,
                               int64_t rows, int64_t columns);

// For elements of 1, 2, 4, 8 or 16 bytes. The two sides must not overlap.
OW_DECLARE_PER_SET(StridedCopyFn strided_copier(int64_t item_size))
inline StridedCopyFn strided_copier(int64_t item_size) {
  return OW_FOR_THIS_CPU(strided_copier)(item_size);
}

}  // namespace opwright::sdk
