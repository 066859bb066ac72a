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

// For the current backend of the cuda device. A portable library with CUDA sources also holds the
// loops of the built-ins that it calls.
BuildResult build(const BuildOptions& options);

// Prints the compiler's warnings to stderr, unless `result` is given to receive them.
const Library& load(const BuildOptions& options, BuildResult* result = nullptr);

// The folders of our headers and Eigen's.
extension_utils::Paths include_paths();

}  // namespace opwright::sdk
