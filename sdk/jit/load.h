// Builds ops from source, and loads them.
#pragma once

#include "extension_utils/build_error.h"
#include "extension_utils/builder.h"
#include "sdk/core/library.h"

namespace opwright::sdk {

using extension_utils::BuildError;
using extension_utils::BuildOptions;
using extension_utils::BuildResult;

// For this machine's CPU.
BuildResult build(const BuildOptions& options);

// Prints the compiler's warnings to stderr.
const Library& load(const BuildOptions& options);

// The folders of our headers and Eigen's.
extension_utils::Paths include_paths();

}  // namespace opwright::sdk
