// What an op library says about itself, read from its file without running any of it.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "sdk/core/gpu_targets.h"

namespace opwright::sdk {

// Merged over the library's object files.
struct LibraryNote {
  int abi_version = 0;
  std::set<std::string> cpu_features;
  GpuTargets gpu_targets;
  std::set<std::string> compilers;
};

// Throws, naming the file, unless it is a whole op library for this kind of machine.
LibraryNote read_library_note(const std::filesystem::path& file);

}  // namespace opwright::sdk
