// The built-ins' loops on a GPU. Each is compiled when it is first needed.
#pragma once

#include <string>

#include "sdk/core/library.h"
#include "sdk/core/tiling.h"

namespace opwright::sdk {

// Builds and loads a library from CUDA source text, for the current backend. sdk/jit sets it.
extern const Library& (*build_gpu_loop)(const std::string& source);

struct GpuLoop {
  const Library* library;
  OwGpuFn launch;
};

// For the current backend. `inputs` are those of `map`, as they will be passed. `reduction` is null
// for an elementwise job.
GpuLoop find_gpu_loop(const OwElementwise& map, Operands inputs, const OwReduction* reduction);

// If set, is called with true before a loop is compiled, and with false afterwards.
extern void (*on_gpu_loop_build)(bool is_starting);

}  // namespace opwright::sdk
