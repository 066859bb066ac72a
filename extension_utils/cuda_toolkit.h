// Finds nvcc and its runtime library, in a system's, conda's or pip's layout.
#pragma once

#include "extension_utils/cache.h"

namespace opwright::extension_utils {

struct CudaToolkit {
  std::filesystem::path nvcc;
  Paths include_directories;
  std::filesystem::path runtime;  // static, unless the toolkit has only a shared one
};

// Where nvcc is looked for, in order: only under CUDA_HOME or CUDA_PATH if either is set, and else
// in PATH, the Python environment that holds `runtime_directory`, conda's, and /usr/local/cuda.
Paths nvcc_candidates(const std::filesystem::path& runtime_directory);

// Throws BuildError with every place that it tried.
CudaToolkit find_cuda_toolkit(const std::filesystem::path& runtime_directory);

// What nvcc says of itself.
struct NvccFacts {
  std::string version;
  std::vector<int> targets;  // ascending: 75, 80, ...
  Digest key = {};           // changes with the program
};
NvccFacts ask_nvcc(const CudaToolkit& toolkit, const Cache& cache);

// A sentence on what to change, if nvcc's `diagnostics` refuse its host compiler or a target.
// `compiler_report` is the result of probe_step().
std::string advice_on_nvcc(const std::string& diagnostics, const NvccFacts& nvcc,
                           const std::string& compiler_report);

}  // namespace opwright::extension_utils
