// Works out which of the built-ins' loops a library's ops may launch on a GPU.
#pragma once

#include "extension_utils/cache.h"
#include "sdk/core/gpu_loops.h"

namespace opwright::sdk {

// In groups that share no loop: those that any copy needs, then those of each built-in whose name
// is among the objects' strings. It tries each in the usual dtypes, and launches nothing.
std::vector<LoopTypes> loops_needed_by(const std::vector<extension_utils::Artifact>& objects);

}  // namespace opwright::sdk
