// The built-in ops.
#pragma once

#include "sdk/core/library.h"

namespace opwright::sdk {

// An ordinary op library: the one built for instruction_set(), loaded at first use.
const Library& builtins();

bool is_built_in(const Library& library);

// The built-in op of this name, or for "paddle.x" the function x of Paddle's C++ API.
const Op& find_builtin(std::string_view name);
bool has_builtin(std::string_view name);

}  // namespace opwright::sdk
