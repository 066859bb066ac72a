// Object files in, an op library out.
#pragma once

#include "extension_utils/workshop.h"

namespace opwright::extension_utils {

Artifact link_objects(Workshop& workshop, const std::vector<Artifact>& objects);

// Those that `library` links against, apart from the toolchain's.
Paths shared_libraries_of(const Artifact& library, const Commands& commands);

}  // namespace opwright::extension_utils
