#include "extension_utils/cuda_toolkit.h"

#include <algorithm>
#include <cstring>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/process.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

#ifdef __x86_64__
constexpr const char* kTargetFolder = "targets/x86_64-linux";
constexpr const char* kMultiarchFolder = "lib/x86_64-linux-gnu";
#else
constexpr const char* kTargetFolder = "targets/sbsa-linux";
constexpr const char* kMultiarchFolder = "lib/aarch64-linux-gnu";
#endif

const char* home_variable() {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!environment(name).empty()) return name;
  }
  return nullptr;
}

// The latest version first.
Paths entries_starting_with(const fs::path& folder, std::string_view prefix) {
  Paths found;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().filename().native().starts_with(prefix)) found.push_back(entry);
  }
  std::ranges::sort(found, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) > 0;
  });
  return found;
}

std::string spell_paths(const Paths& paths) {
  std::string text;
  for (const fs::path& path : paths) text.append("\n  ").append(path.native());
  return text;
}

fs::path find_nvcc(const fs::path& runtime_directory) {
  const Paths candidates = nvcc_candidates(runtime_directory);
  for (const fs::path& candidate : candidates) {
    if (find_program(candidate).empty()) continue;
    // A link of this name may be a launcher's, such as ccache's, which has no toolkit around it.
    if (fs::path real = fs::canonical(candidate); real.filename() == "nvcc") return real;
  }
  if (const char* variable = home_variable()) {
    throw BuildError(std::string(variable) + " is '" + environment(variable) +
                     "', which has no bin/nvcc");
  }
  throw BuildError(
      "a CUDA source needs nvcc; install the CUDA Toolkit, set CUDA_HOME, or build for the "
      "simulator under OPWRIGHT_BACKEND=cuda:simulator. It is at none of" +
      spell_paths(candidates));
}

[[noreturn]] void fail_on_toolkit(const fs::path& nvcc, const char* missing, const Paths& tried) {
  throw BuildError("the toolkit of '" + nvcc.native() + "' lacks " + missing +
                   "; set CUDA_HOME to a complete one. It is in none of" + spell_paths(tried));
}

Paths find_include_directories(const fs::path& nvcc, const fs::path& root) {
  const Paths folders{root / kTargetFolder / "include", root / "include"};
  for (const fs::path& folder : folders) {
    if (!fs::exists(folder / "cuda_runtime.h")) continue;
    return fs::exists(folder / "cccl") ? Paths{folder, folder / "cccl"} : Paths{folder};
  }
  fail_on_toolkit(nvcc, "cuda_runtime.h", folders);
}

fs::path find_runtime(const fs::path& nvcc, const fs::path& root) {
  const Paths folders{root / kTargetFolder / "lib", root / "lib64", root / "lib",
                      root / kMultiarchFolder};
  for (const char* name : {"libcudart_static.a", "libcudart.so"}) {
    for (const fs::path& folder : folders) {
      if (const Paths found = entries_starting_with(folder, name); !found.empty()) return found[0];
    }
  }
  fail_on_toolkit(nvcc, "libcudart", folders);
}

// What follows `label`, up to any of `ends`.
std::string text_after(const std::string& text, std::string_view label, const char* ends) {
  const size_t at = text.find(label);
  if (at == std::string::npos) return "";
  const size_t begin = at + label.size();
  return text.substr(begin, text.find_first_of(ends, begin) - begin);
}

}  // namespace

Paths nvcc_candidates(const fs::path& runtime_directory) {
  if (const char* variable = home_variable()) return {fs::path(environment(variable)) / "bin/nvcc"};
  Paths folders;
  for (const std::string& folder : split(environment("PATH"), ":")) folders.emplace_back(folder);
  // The runtime is in <prefix>/lib/pythonX.Y/site-packages/opwright/lib.
  const fs::path packages = runtime_directory.parent_path().parent_path();
  for (const fs::path& toolkit : entries_starting_with(packages / "nvidia", "cu1"))
    folders.push_back(toolkit / "bin");
  folders.push_back(packages.parent_path().parent_path().parent_path() / "bin");
  if (const fs::path conda = environment("CONDA_PREFIX"); !conda.empty())
    folders.push_back(conda / "bin");
  folders.emplace_back("/usr/local/cuda/bin");
  Paths candidates;
  for (const fs::path& folder : folders) {
    if (std::ranges::count(candidates, folder / "nvcc") == 0) candidates.push_back(folder / "nvcc");
  }
  return candidates;
}

CudaToolkit find_cuda_toolkit(const fs::path& runtime_directory) {
  const fs::path nvcc = find_nvcc(runtime_directory);
  const fs::path root = nvcc.parent_path().parent_path();
  return {nvcc, find_include_directories(nvcc, root), find_runtime(nvcc, root)};
}

NvccFacts ask_nvcc(const CudaToolkit& toolkit, const Cache& cache) {
  const auto ask = [&](const fs::path& output) {
    write_file(output,
               run_tool("asking nvcc for its version", {toolkit.nvcc, "--version"}).out +
                   run_tool("asking nvcc for its targets", {toolkit.nvcc, "--list-gpu-code"}).out);
    return Dependencies();
  };
  const Step step{{toolkit.nvcc}, {}, "compilers", "nvcc", ".txt", {toolkit.nvcc}, ask};
  const std::optional<Artifact> known = cache.find(step);
  const Artifact answer = known ? *known : cache.make(step);
  const std::string report = read_file(answer.path).value_or("");
  NvccFacts facts{text_after(report, "release ", ",\n"), {}, answer.key};
  for (const std::string& line : split(report, "\n")) {
    if (line.starts_with("sm_"))
      facts.targets.push_back(static_cast<int>(std::strtol(line.c_str() + 3, nullptr, 10)));
  }
  if (facts.targets.empty()) {
    throw BuildError("'" + toolkit.nvcc.native() +
                     "' lists no GPU targets; set CUDA_HOME to a toolkit of version 11.2 or later");
  }
  std::ranges::sort(facts.targets);
  return facts;
}

std::string advice_on_nvcc(const std::string& diagnostics, const NvccFacts& nvcc,
                           const std::string& compiler_report) {
  const auto says = [&](const char* text) { return diagnostics.find(text) != std::string::npos; };
  if (says("unsupported GNU version") || says("unsupported clang version")) {
    const std::string name = says("unsupported GNU") ? "gcc" : "clang";
    return "nvcc " + nvcc.version + " does not support " + name + " " +
           text_after(compiler_report, name + " version ", " \n") +
           "; set CXX to a compiler that it does, or CUDA_HOME to another toolkit\n";
  }
  if (says("Unsupported gpu architecture")) {
    return "nvcc " + nvcc.version + " builds for sm_" + std::to_string(nvcc.targets.front()) +
           " to sm_" + std::to_string(nvcc.targets.back()) +
           "; change your -arch or -gencode flag, or cuda_archs\n";
  }
  return "";
}

}  // namespace opwright::extension_utils
