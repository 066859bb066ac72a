// The built-in ops.
#pragma once

#include "sdk/core/library.h"

namespace opwright::sdk {

// An ordinary op library: the one built for instruction_set(), loaded at first use.
const Library& builtins();

}  // namespace opwright::sdk
