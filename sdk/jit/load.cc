#include "sdk/jit/load.h"

#include <cstdio>

#include "extension_utils/includes.h"
#include "sdk/core/cpu.h"
#include "sdk/core/gpu.h"
#include "sdk/core/resources.h"
#include "sdk/jit/builtin_loops.h"
#include "sdk/jit/linked_libraries.h"
#include "sdk/jit/parcel.h"

namespace opwright::sdk {

namespace {

std::vector<int> visible_gpus() {
  std::vector<int> capabilities;
  if (!has_backend("cuda", "native")) return capabilities;
  for (const auto& gpu : gpu_of(Backend::kCudaNative).devices())
    capabilities.push_back(gpu.capability);
  return capabilities;
}

// The compiler may be newer than the C++ library that this process has loaded, as under conda.
const Library& load_with_any_libstdcxx(const BuildOptions& options, BuildResult& result) try {
  return load_library(result.library);
} catch (const Error& refusal) {
  if (!needs_newer_libstdcxx(refusal.what())) throw;
  BuildOptions with_its_own = options;
  with_its_own.link_flags.emplace_back("-static-libstdc++");
  try {
    const std::string warnings = result.warnings;
    result = build(with_its_own);
    result.warnings = warnings;
  } catch (const BuildError& error) {
    throw BuildError(std::string(refusal.what()) + "\n" + error.what());
  }
  return load_library(result.library);
}

}  // namespace

extension_utils::Host this_host() {
  return {.runtime_directory = runtime_directory(),
          .cpu_identity = cpu_identity(),
          .simulates_cuda = current_backend_of("cuda") == Backend::kCudaSimulator,
          .visible_gpus = visible_gpus,
          .cores = [] { return usable_cores(); },
          .free_memory = [] { return free_memory(); }};
}

BuildResult build(const BuildOptions& options) {
  const extension_utils::Host host = this_host();
  BuildResult result = extension_utils::build(options, host);
  if (!options.portable) return result;
  const std::vector<extension_utils::Artifact> loops = compile_loops_for(result, options);
  if (loops.empty()) return result;
  BuildResult whole = extension_utils::build(options, host, loops);
  whole.warnings = result.warnings;
  whole.commands_run += result.commands_run;
  return whole;
}

const Library& load(const BuildOptions& options, BuildResult* result) {
  BuildResult built = build(options);
  if (result == nullptr) std::fputs(built.warnings.c_str(), stderr);
  check_linked_libraries(built);
  const Library& library = load_with_any_libstdcxx(options, built);
  remember_origin(library, options, built);
  if (result != nullptr) *result = std::move(built);
  return library;
}

extension_utils::Paths include_paths() {
  const auto includes = extension_utils::find_includes(runtime_directory());
  return {includes.opwright, includes.eigen};
}

}  // namespace opwright::sdk
