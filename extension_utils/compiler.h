// Finds the host compiler, and learns what it is and where it looks.
#pragma once

#include "extension_utils/cache.h"

namespace opwright::extension_utils {

// CXX, which may hold a launcher and flags as well, or else c++, g++ or clang++ from PATH.
Words find_compiler();

// The compiler itself, past any launcher such as ccache.
std::filesystem::path compiler_program(const Words& command);

// OPWRIGHT_COMPILER_LAUNCHER, which goes before each command that compiles. Empty if it is unset.
Words find_launcher();

// The variables that change what a compiler or a linker does, as NAME=value.
Words toolchain_environment();

// A step whose result is the compiler's own account of itself, under `command`. Its key changes
// with the compiler's programs.
Step probe_step(const Words& command, const std::stop_token& stop);

// The include folders in the result of probe_step(), with those that do not exist yet.
Words parse_search_path(std::string_view report);

}  // namespace opwright::extension_utils
