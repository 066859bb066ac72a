// The dynamic loader keeps the first shared library of each name for good.
#pragma once

#include "extension_utils/builder.h"

namespace opwright::sdk {

// Throws if loading the result would run another file than one that it was linked against.
void check_linked_libraries(const extension_utils::BuildResult& result);

}  // namespace opwright::sdk
