#include "extension_utils/cuda_toolkit.h"

#include <algorithm>
#include <set>

#include "extension_utils/build_error.h"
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

fs::path find_nvcc() {
  if (const fs::path home = environment("CUDA_HOME"); !home.empty()) {
    fs::path nvcc = find_program(home / "bin" / "nvcc");
    if (nvcc.empty())
      throw BuildError("CUDA_HOME is '" + home.native() + "', which has no bin/nvcc");
    return nvcc;
  }
  for (const char* name : {"nvcc", "/usr/local/cuda/bin/nvcc"}) {
    if (fs::path nvcc = find_program(name); !nvcc.empty()) return nvcc;
  }
  throw BuildError(
      "a CUDA source needs nvcc, which is in neither PATH nor /usr/local/cuda/bin; "
      "install the CUDA Toolkit, or set CUDA_HOME");
}

fs::path find_in_toolkit(const fs::path& root, const Paths& folders, const char* name) {
  Words tried;
  for (const fs::path& folder : folders) {
    if (fs::exists(root / folder / name)) return root / folder / name;
    tried.push_back(root / folder);
  }
  throw BuildError(std::string(name) + " is in none of " + spell_command(tried) +
                   "; set CUDA_HOME to a complete toolkit");
}

}  // namespace

CudaToolkit find_cuda_toolkit() {
  const fs::path nvcc = fs::canonical(find_nvcc());
  const fs::path root = nvcc.parent_path().parent_path();
  const fs::path target = kTargetFolder;
  return {nvcc,
          find_in_toolkit(root, {target / "include", "include"}, "cuda_runtime.h").parent_path(),
          find_in_toolkit(root, {target / "lib", "lib64", "lib", kMultiarchFolder},
                          "libcudart_static.a")};
}

Words gpu_target_flags(const Words& archs) {
  std::set<std::string> flags;
  for (const std::string& list :
       archs.empty() ? Words{environment("OPWRIGHT_CUDA_ARCHS")} : archs) {
    for (const std::string& arch : split(list, " ,;")) {
      std::string number = arch.starts_with("sm_") ? arch.substr(3) : arch;
      const bool with_ptx = number.ends_with("+PTX");
      if (with_ptx) number.resize(number.size() - 4);
      std::erase(number, '.');
      const size_t digits = std::min(number.find_first_not_of("0123456789"), number.size());
      const std::string suffix = number.substr(digits);
      if (digits < 2 || !(suffix.empty() || suffix == "a" || suffix == "f")) {
        throw BuildError("'" + arch +
                         "' is no GPU target; write it like 80, 8.0, sm_90a or 9.0+PTX");
      }
      const std::string head = "--generate-code=arch=compute_" + number + ",code=";
      flags.insert(std::string(head).append("sm_").append(number));
      if (with_ptx) flags.insert(std::string(head).append("compute_").append(number));
    }
  }
  return {flags.begin(), flags.end()};
}

}  // namespace opwright::extension_utils
