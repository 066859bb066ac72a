// The first half of compiling a CUDA source for the simulator.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// `preprocess` runs the preprocessor with more flags, and gives its output and the files it read.
struct Preprocessed {
  std::string text;
  Words files;
};
using Preprocess = std::function<Preprocessed(const Words& flags)>;

// Gives plain C++, and all files read. Throws BuildError, by name, for a CUDA library that the
// simulator lacks. `own_headers` is opwright's include folder.
Preprocessed translate_for_simulator(const Preprocess& preprocess,
                                     const std::filesystem::path& own_headers);

// Throws if `text`, a header's path or a linker's flag, is of such a library.
void refuse_cuda_library(std::string_view text);
// The same, if a compiler's `diagnostics` say that such a header is missing.
void refuse_missing_header(const std::string& diagnostics);

}  // namespace opwright::extension_utils
