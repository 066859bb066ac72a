// Measures the cache, and keeps it within its bound. All of this is safe beside running builds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace opwright::extension_utils {

// OPWRIGHT_CACHE_MAX_SIZE, or 2 GiB.
int64_t max_cache_bytes();

struct CacheUsage {
  int64_t entries = 0;
  int64_t bytes = 0;
};

// By kind: "libraries", "objects" and so on.
std::map<std::string, CacheUsage> measure_cache(const std::filesystem::path& root);

// Removes the least recently used entries until at most `bytes` are left, apart from what is in
// use. It touches no file that a build did not name, since the root may be a folder of the user's.
void trim_cache(const std::filesystem::path& root, int64_t bytes);

// Removes what killed builds left in that folder of scratch folders.
void sweep_scratch(const std::filesystem::path& folder);

}  // namespace opwright::extension_utils
