// Sources in, an op library out.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

struct BuildResult {
  std::filesystem::path library;  // in the cache; its name changes with its content
  std::string warnings;           // about GPU targets, and what the tools printed if they ran
  Paths shared_libraries;         // those that it links against, apart from the toolchain's
  Words compiler;                 // with all flags that C++ sources share
  int commands_run = 0;
};

// Compiles only what changed, in parallel. Throws BuildError.
BuildResult build(const BuildOptions& options, const Host& host);

}  // namespace opwright::extension_utils
