#include "sdk/jit/builtin_loops.h"

#include <opwright/gpu_abi.h>

#include <algorithm>

#include "extension_utils/compiler.h"
#include "extension_utils/cuda_toolkit.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/text.h"
#include "sdk/jit/needed_loops.h"

namespace opwright::sdk {
namespace {

namespace fs = std::filesystem;

fs::path share_directory() { return runtime_directory().parent_path() / "share"; }

// A loop is given a functor's bytes, so it serves only a runtime that has the same functors.
std::string listed_name(const std::string& type) {
  static const std::string edition = [] {
    extension_utils::Words digests;
    for (const fs::directory_entry& file :
         fs::directory_iterator(share_directory() / "ops/functors"))
      digests.push_back(extension_utils::digest_of_file(file.path()).value_or(""));
    std::ranges::sort(digests);
    return extension_utils::digest_of(digests).substr(0, 16);
  }();
  return edition + " " + type;
}

extension_utils::InlineSource source_for(const LoopTypes& types) {
  std::string text = "#include \"ops/gpu_loops.h\"\n";
  for (const std::string& type : types)
    text += concat("OW_GPU_LOOP(\"", listed_name(type), "\", ", type, ")\n");
  return {text, true};
}

// With no fused multiply-add, as on the CPU.
BuildOptions options_for_loops() {
  return {.name = "builtin",
          .cuda_flags = {"--fmad=false", "-w"},
          .include_paths = {share_directory()}};
}

std::optional<GpuLoop> find_shipped(const std::string& name) {
  const Context& context = current_context();
  for (const Library* library : loaded_libraries()) {
    const GpuTargets& targets = library->note().gpu_targets;
    if (targets.empty() || library->description().struct_size <= offsetof(OwLibrary, gpu_loops))
      continue;
    for (const OwGpuLoop* loop = library->description().gpu_loops; loop != nullptr;
         loop = loop->next) {
      if (loop->name == name && targets.runs_on(context.cuda_backend, context.device.index))
        return GpuLoop{library, loop->launch};
    }
  }
  return std::nullopt;
}

void require_toolchain() try {
  extension_utils::find_compiler();
  if (current_context().cuda_backend == Backend::kCudaNative)
    extension_utils::find_cuda_toolkit(runtime_directory());
} catch (const BuildError& error) {
  throw NoGpuLoop(std::string("a loop for the GPU must be compiled, but ") + error.what());
}

GpuLoop provide(const std::string& type) {
  if (const std::optional<GpuLoop> shipped = find_shipped(listed_name(type))) return *shipped;
  require_toolchain();
  BuildOptions options = options_for_loops();
  options.inline_sources = {source_for({type})};
  const Library& library = load(options);
  return {&library, library.description().gpu_loops->launch};
}

const bool kProvidesGpuLoops = (provide_gpu_loop = provide) != nullptr;

}  // namespace

std::vector<extension_utils::Artifact> compile_loops_for(const BuildResult& built,
                                                         const BuildOptions& options) {
  if (!built.has_cuda) return {};
  BuildOptions loops = options_for_loops();
  const GpuTargets targets = read_library_note(built.library).gpu_targets;
  for (const std::string& target : targets.names()) {
    if (target != "any" && target != "simulator") loops.cuda_archs.push_back(target);
  }
  // One source for each built-in compiles in parallel, and is cached for the next project.
  for (const LoopTypes& types : loops_needed_by(built.objects))
    loops.inline_sources.push_back(source_for(types));
  loops.cache_directory = options.cache_directory;
  loops.portable = true;
  loops.log = options.log;
  loops.while_waiting = options.while_waiting;
  return extension_utils::compile(loops, this_host());
}

}  // namespace opwright::sdk
