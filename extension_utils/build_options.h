// What to build, and how.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace opwright::extension_utils {

using Words = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

// Source text with no file of the user's. <opwright/extension.h> is included for it.
struct InlineSource {
  std::string text;
  bool is_cuda = false;
};

struct BuildOptions {
  std::string name;
  Paths sources = {};
  std::vector<InlineSource> inline_sources = {};
  Words cxx_flags = {};
  Words cuda_flags = {};
  Words link_flags = {};
  // More flags, under "cxx" or its synonym "cc", and "nvcc".
  std::map<std::string, Words> compile_args = {};
  Paths include_paths = {};
  Paths library_paths = {};
  // Files that the tools do not report reading, but whose change must cause a rebuild.
  Paths dependencies = {};
  Words cuda_archs = {};
  // Empty for default_cache_directory().
  std::filesystem::path cache_directory = {};
  // Adds the flags that Paddle compiles with, and reads PADDLE_CUDA_ARCH_LIST.
  bool as_paddle = false;
  // With symbols, and without optimisation.
  bool debug = false;
  // For any CPU of this architecture, and for GPUs that are not here, unless flags say otherwise.
  bool portable = false;
  // If set, C and C++ sources are compiled afresh with gcov's counters, whose files go there.
  std::filesystem::path coverage_directory = {};
  // If set, is given each command before it runs, one call at a time.
  std::function<void(const std::string&)> log = {};
  // If set, is called on the caller's thread while tools run. If it throws, they are killed.
  std::function<void()> while_waiting = {};
};

// What the builder is told about where it runs.
struct Host {
  std::filesystem::path runtime_directory;
  std::string cpu_identity;  // stands for what `native` resolves to
  bool simulates_cuda = false;
  // Their compute capabilities, as 80 for 8.0. Asking starts the driver, so it waits for a need.
  std::function<std::vector<int>()> visible_gpus = [] { return std::vector<int>(); };
  std::function<int()> cores = [] { return 1; };
  std::function<int64_t()> free_memory = [] { return INT64_MAX; };  // in bytes
};

}  // namespace opwright::extension_utils
