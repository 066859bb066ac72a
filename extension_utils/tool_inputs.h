// Works out what a compiler or a linker read, and what it looked for in vain.
#pragma once

#include "extension_utils/dependency.h"

namespace opwright::extension_utils {

// The prerequisites in a Makefile rule written by -MD.
Words parse_depfile(std::string_view text);

// `files` and, for each way in which one may have been named, the places in `search_path` and
// beside the including files where that name could appear. Names in `__has_include` count too.
// `forced` names, as -include gives them, are tried in the working folder first.
Dependencies compile_inputs(const Words& files, const Words& search_path, const Words& forced);

// From the output of the linker's --trace. A library's other forms in `search_path` count too.
Dependencies link_inputs(std::string_view trace, const Words& search_path);

}  // namespace opwright::extension_utils
