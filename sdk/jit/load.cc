#include "sdk/jit/load.h"

#include <cstdio>

#include "extension_utils/includes.h"
#include "sdk/core/cpu.h"
#include "sdk/core/gpu.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/jit/linked_libraries.h"

namespace opwright::sdk {

namespace {

std::vector<int> visible_gpus() {
  std::vector<int> capabilities;
  if (!has_backend("cuda", "native")) return capabilities;
  for (const auto& gpu : gpu_of(Backend::kCudaNative).devices())
    capabilities.push_back(gpu.capability);
  return capabilities;
}

// With no fused multiply-add, as on the CPU.
const Library& load_gpu_loop(const std::string& source) {
  return load_library(build({.name = "builtin",
                             .inline_sources = {{source, true}},
                             .cuda_flags = {"--fmad=false", "-w"},
                             .include_paths = {runtime_directory().parent_path() / "share"}})
                          .library);
}

const bool kBuildsGpuLoops = (build_gpu_loop = load_gpu_loop) != nullptr;

}  // namespace

extension_utils::Host this_host() {
  return {runtime_directory(), cpu_identity(), usable_cores(),
          current_backend_of("cuda") == Backend::kCudaSimulator, visible_gpus};
}

BuildResult build(const BuildOptions& options) {
  return extension_utils::build(options, this_host());
}

const Library& load(const BuildOptions& options) {
  const BuildResult result = build(options);
  std::fputs(result.warnings.c_str(), stderr);
  check_linked_libraries(result);
  return load_library(result.library);
}

extension_utils::Paths include_paths() {
  const auto includes = extension_utils::find_includes(runtime_directory());
  return {includes.opwright, includes.eigen};
}

}  // namespace opwright::sdk
