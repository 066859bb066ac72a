// Something on disk that a build step's result depends on.
#pragma once

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "extension_utils/build_options.h"
#include "extension_utils/digest.h"

namespace opwright::extension_utils {

// Nanoseconds on the clock that file times come from.
using Time = int64_t;
Time now();

// A file's device, inode, size and times: only a shortcut past hashing it again. All zero if it is
// so fresh that another edit could leave its times the same.
using Stamp = std::array<int64_t, 5>;
Stamp stamp_of(const struct stat& status);

// A file's content or, if `names` is set, which of those names a folder holds. The second kind
// notices a new header that would shadow an old one. The name "." stands for where the folder
// really is.
struct Dependency {
  std::string path;
  std::string names = {};  // each followed by a slash
  Digest digest = {};
  Stamp stamp = {};  // when the digest was taken
  // The latest moment at which the content may have last changed.
  Time changed_at = 0;

  bool exists() const { return digest != kAbsent; }
  // Brings the fields up to date. True if the digest or the stamp changed.
  bool refresh();

  static constexpr std::string_view kAbsent = "absent";
};

using Dependencies = std::vector<Dependency>;

// Spares the steps of one build a second look at the files that they share.
class KnownStamps {
 public:
  // As Dependency::refresh(), but trusts what it has seen before.
  bool refresh(Dependency& dependency);

 private:
  std::unordered_map<std::string, Stamp> stamps_;
};

std::string serialize(const Dependencies& dependencies);
// Gives nothing for text that serialize() did not write.
Dependencies deserialize(std::string_view text);

}  // namespace opwright::extension_utils
