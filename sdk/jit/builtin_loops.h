// Gets the built-ins' loops for a GPU: from a shipped library that holds them, or from the
// compiler.
#pragma once

#include "sdk/jit/load.h"

namespace opwright::sdk {

// The loops that the ops of `built` will need, for its GPU targets. None if it has no CUDA source.
std::vector<extension_utils::Artifact> compile_loops_for(const BuildResult& built,
                                                         const BuildOptions& options);

}  // namespace opwright::sdk
