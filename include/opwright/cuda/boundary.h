// Part of every CUDA source: records its targets, and lets the runtime read the errors of the
// library's own CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>
#include <opwright/entry_point.h>

namespace opwright::detail {

OW_HIDDEN inline const bool kReportsGpuErrors = [] {
  library.take_gpu_error = [](const char** text) -> int32_t {
    const cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) *text = cudaGetErrorString(error);
    return error;
  };
  return true;
}();

}  // namespace opwright::detail
