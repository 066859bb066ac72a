// Finds nvcc and its runtime library, and spells GPU targets for it.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

struct CudaToolkit {
  std::filesystem::path nvcc;
  std::filesystem::path include_directory;
  std::filesystem::path static_runtime;
};

// In CUDA_HOME if that is set, else in PATH, else in /usr/local/cuda.
CudaToolkit find_cuda_toolkit();

// For `archs`, or else OPWRIGHT_CUDA_ARCHS, each written like 80, 8.0, sm_90a or 9.0+PTX. With
// neither, nvcc's own default applies.
Words gpu_target_flags(const Words& archs);

}  // namespace opwright::extension_utils
