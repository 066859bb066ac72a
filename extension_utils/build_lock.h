// Keeps two builders from doing the same work. Nothing else relies on it.
#pragma once

#include <thread>

#include "extension_utils/files.h"

namespace opwright::extension_utils {

// The kernel drops the lock when its holder dies, so it cannot go stale. This holds nothing where
// locks do not work, or if the holder stops showing signs of life. It throws if `stop` ends the
// wait.
class BuildLock {
 public:
  BuildLock(std::filesystem::path file, const std::string& subject, const std::stop_token& stop);
  BuildLock(const BuildLock&) = delete;
  BuildLock& operator=(const BuildLock&) = delete;
  ~BuildLock();

 private:
  bool wait(const std::string& subject, const std::stop_token& stop) const;

  std::filesystem::path path_;
  FileDescriptor file_;
  std::jthread heartbeat_;
};

}  // namespace opwright::extension_utils
