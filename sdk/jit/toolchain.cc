#include "sdk/jit/toolchain.h"

#include <algorithm>

#include "extension_utils/compiler.h"
#include "extension_utils/gpu_targets.h"
#include "extension_utils/process.h"
#include "extension_utils/words.h"
#include "sdk/core/gpu.h"
#include "sdk/core/text.h"
#include "sdk/devices/driver.h"
#include "sdk/jit/load.h"

namespace opwright::sdk {
namespace {

using namespace extension_utils;

std::string lines_of(const Paths& paths) {
  std::string text;
  for (const auto& path : paths) text += concat(text.empty() ? "" : "\n", path.native());
  return text;
}

std::string describe_compiler() {
  Words command = find_compiler();
  const std::string spelled = spell_command(command);
  command.emplace_back("--version");
  const std::string report = run_tool("starting the compiler", command).out;
  return concat(spelled, "\n", report.substr(0, report.find('\n')));
}

std::string describe_toolkit(const CudaToolkit& toolkit, const NvccFacts& nvcc) {
  Paths passed = nvcc_candidates(runtime_directory());
  passed.erase(
      std::ranges::find_if(passed, [](const auto& path) { return !find_program(path).empty(); }),
      passed.end());
  return concat(toolkit.nvcc.native(), ", version ", nvcc.version, "\n",
                lines_of(toolkit.include_directories), "\n", toolkit.runtime.native(),
                passed.empty() ? "" : "\nlooked first at\n", lines_of(passed));
}

std::string describe_gpus() {
  const auto& devices = gpu_of(Backend::kCudaNative).devices();
  int version = 0;
  driver::version(&version);
  std::string text = concat("for CUDA ", version / 1000, ".", version % 1000 / 10);
  for (size_t i = 0; i < devices.size(); ++i)
    text += concat("\ncuda:", i, " is ", devices[i].name, ", sm_", devices[i].capability);
  return text;
}

std::string describe_targets(const NvccFacts& nvcc) {
  const GpuTargetChoice choice = choose_gpu_targets({}, this_host(), nvcc);
  return concat(join(choice.targets, std::mem_fn(&GpuTarget::name)), ", from ", choice.source, "\n",
                choice.warnings, "nvcc knows ",
                join(nvcc.targets, [](int number) { return concat(number); }));
}

}  // namespace

std::vector<ToolchainFact> describe_toolchain() {
  std::vector<ToolchainFact> facts;
  const auto add = [&](const char* topic, const auto& describe) {
    try {
      facts.push_back({topic, describe(), true});
    } catch (const std::exception& error) {
      facts.push_back({topic, error.what(), false});
    }
    return facts.back().is_found;
  };
  add("Compiler", describe_compiler);
  add("Includes", [] { return lines_of(include_paths()); });
  add("Cache", [] { return default_cache_directory().native(); });
  NvccFacts nvcc;
  const bool has_toolkit = add("CUDA toolkit", [&] {
    const CudaToolkit toolkit = find_cuda_toolkit(runtime_directory());
    nvcc = ask_nvcc(toolkit, Cache({}));
    return describe_toolkit(toolkit, nvcc);
  });
  add("CUDA driver", describe_gpus);
  if (has_toolkit) add("GPU targets", [&] { return describe_targets(nvcc); });
  return facts;
}

}  // namespace opwright::sdk
