// How much of this machine the process may use.
#pragma once

#include <cstdint>
#include <filesystem>

namespace opwright::sdk {

// These heed the limits of the process's cgroup and of those above it, in versions 1 and 2. `root`
// holds proc/ and sys/.

// Also bounded by the process's affinity.
int usable_cores(const std::filesystem::path& root = "/");
// The bytes that could be had without swapping.
int64_t free_memory(const std::filesystem::path& root = "/");

}  // namespace opwright::sdk
