// Reads the lines that a source starts with.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// "opwright/extension.h" or "paddle/extension.h", if that could come first in this file without
// changing its meaning: only comments, include guards and system headers precede it, here or in the
// headers that it includes. Those are looked for beside it and in `folders`. Empty if neither
// could.
std::string leading_main_header(const std::filesystem::path& source, const Words& folders);

}  // namespace opwright::extension_utils
