// Keeps two builders from doing the same work. Nothing else relies on it.
#pragma once

#include "extension_utils/files.h"

namespace opwright::extension_utils {

// The kernel drops the lock when its holder dies, so it cannot go stale. Where locks do not work,
// this holds nothing.
class BuildLock {
 public:
  BuildLock(const std::filesystem::path& file, const std::string& subject);
  BuildLock(const BuildLock&) = delete;
  BuildLock& operator=(const BuildLock&) = delete;
  ~BuildLock();

 private:
  FileDescriptor file_;
};

}  // namespace opwright::extension_utils
