#include "extension_utils/simulator/translate.h"

#include <algorithm>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/simulator/passes.h"
#include "extension_utils/simulator/rewrite.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

// How a header's name or a library's starts, and what it is.
constexpr std::pair<std::string_view, const char*> kLacking[] = {
    {"cub/", "CUB"},
    {"thrust/", "Thrust"},
    {"cutlass/", "CUTLASS"},
    {"cute/", "CUTLASS"},
    {"cuda/", "libcu++"},
    {"mma.h", "tensor cores"},
    {"cooperative_groups", "cooperative groups"},
    {"cuda_fp8", "8-bit floats"},
    {"cuda_pipeline", "asynchronous copies"},
    {"cublas", "cuBLAS"},
    {"cudnn", "cuDNN"},
    {"cufft", "cuFFT"},
    {"curand", "cuRAND"},
    {"cusolver", "cuSOLVER"},
    {"cusparse", "cuSPARSE"},
    {"nccl", "NCCL"},
    {"nvrtc", "NVRTC"}};

// A toolkit's trees of headers, which a flag or a system's include folder may offer. Each of these
// is included by nearly all of its tree.
void refuse_found_headers(const Words& files) {
  for (const std::string_view name : {"cub/config.cuh", "thrust/detail/config.h",
                                      "cutlass/cutlass.h", "cuda/std/detail/__config"}) {
    if (std::ranges::any_of(files, [&](const std::string& file) { return file.ends_with(name); }))
      refuse_cuda_library(name);
  }
}

}  // namespace

void refuse_cuda_library(std::string_view text) {
  for (const auto& [start, name] : kLacking) {
    if (!text.substr(text.starts_with("-l") ? 2 : 0).starts_with(start)) continue;
    throw BuildError(std::string("the simulator does not have ") + name + " (" + std::string(text) +
                     "); check this op on a GPU");
  }
}

// As the compiler reports one that it cannot find: GCC bare, Clang in quotes.
void refuse_missing_header(const std::string& diagnostics) {
  constexpr std::string_view kLabel = "fatal error: ";
  const size_t at = diagnostics.find(kLabel);
  if (at == std::string::npos) return;
  const Words words = split(std::string_view(diagnostics).substr(at + kLabel.size()), "': \n");
  if (!words.empty()) refuse_cuda_library(words[0]);
}

Preprocessed translate_for_simulator(const Preprocess& preprocess,
                                     const std::filesystem::path& own_headers) {
  Preprocessed result = preprocess({});
  refuse_found_headers(result.files);
  const auto branches = [&](const std::string& file) {
    return !file.starts_with(own_headers.native()) &&
           read_file(file).value_or("").find("__CUDA_ARCH__") != std::string::npos;
  };
  if (std::ranges::any_of(result.files, branches)) {
    const Preprocessed for_host = preprocess({"-U__CUDA_ARCH__"});
    result.text = merge_passes(result.text, for_host.text);
    append(result.files, for_host.files);
  }
  result.text = rewrite_for_simulator(result.text);
  return result;
}

}  // namespace opwright::extension_utils
