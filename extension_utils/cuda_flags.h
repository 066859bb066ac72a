// The user's flags for CUDA sources, as nvcc and as the host compiler take them.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// Splits an item such as "-Xcompiler -fopenmp" or "-O3 -g" into its words. A value keeps its
// spaces.
Words split_joined_flags(const Words& flags);

// With those that only the host compiler knows wrapped in -Xcompiler.
Words flags_for_nvcc(const Words& flags);

// Those that mean something without nvcc, and what -Xcompiler holds.
Words flags_for_simulator(const Words& flags);

// Whether they choose GPU targets themselves.
bool names_gpu_targets(const Words& flags);

}  // namespace opwright::extension_utils
