// Sends a library to a process that shares no disk with this one.
#pragma once

#include "sdk/jit/load.h"

namespace opwright::sdk {

// The library's file, and, if load() built it, its options and those of its sources and headers
// that are the user's. Sources that have changed since the build are left out.
std::string pack(const Library& library);

// Loads the file if it suits this CPU and its GPUs, and else builds the sources. A parcel holds
// code, so it must come from someone trusted.
const Library& unpack(std::string_view parcel, const std::function<void()>& while_waiting = {});

// Tells pack() how `library` was made.
void remember_origin(const Library& library, const BuildOptions& options,
                     const BuildResult& result);

}  // namespace opwright::sdk
