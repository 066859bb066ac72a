// Builds ops from source, and loads them.
#pragma once

#include "extension_utils/build_error.h"
#include "extension_utils/builder.h"
#include "sdk/core/library.h"

namespace opwright::sdk {

using extension_utils::BuildError;
using extension_utils::BuildOptions;
using extension_utils::BuildResult;

extension_utils::Host this_host();

// For this machine's CPU, and the current backend of the cuda device.
BuildResult build(const BuildOptions& options);

// Prints the compiler's warnings to stderr.
const Library& load(const BuildOptions& options);

// The folders of our headers and Eigen's.
extension_utils::Paths include_paths();

}  // namespace opwright::sdk
