// Where the cache is, and who may use it.
#pragma once

#include <filesystem>

namespace opwright::extension_utils {

// OPWRIGHT_CACHE_DIR, PADDLE_EXTENSION_DIR, or else "opwright" in the user's cache folder. Throws
// BuildError if it is the last, and other users can write to it.
std::filesystem::path default_cache_directory();

class CacheFolder {
 public:
  // Empty for the default one.
  explicit CacheFolder(const std::filesystem::path& given);

  const std::filesystem::path& root() const { return root_; }

  // Makes `folder`, which is inside, and gives it back. A new root is for this user alone, as is
  // all in the default one. In a root that the user named, folders take its permissions.
  std::filesystem::path prepare(const std::filesystem::path& folder) const;

 private:
  std::filesystem::path root_;
  bool is_named_;
};

}  // namespace opwright::extension_utils
