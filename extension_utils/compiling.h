// Sources in, object files out.
#pragma once

#include "extension_utils/workshop.h"

namespace opwright::extension_utils {

// One for each of the workshop's sources.
std::vector<Artifact> compile_sources(Workshop& workshop);

}  // namespace opwright::extension_utils
