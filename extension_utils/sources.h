// Checks what the user listed, and sorts it by language.
#pragma once

#include "extension_utils/build_options.h"
#include "extension_utils/cache.h"

namespace opwright::extension_utils {

enum class Language : uint8_t { kC, kCxx, kCuda };

struct Source {
  std::filesystem::path path;  // absolute
  Language language;
  bool is_inline = false;
  Hold hold = {};
};

// Each file once, in the order given. Headers are left out, since the compiler reports those that
// it reads. Inline sources become files in the cache.
std::vector<Source> collect_sources(const BuildOptions& options, const Cache& cache);

// Throws, calling it `role`, unless `path` is a file that can be read.
void require_file(const std::filesystem::path& path, const std::string& role);

}  // namespace opwright::extension_utils
