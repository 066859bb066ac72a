// Something on disk that a build step's result depends on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "extension_utils/build_options.h"
#include "extension_utils/digest.h"

namespace opwright::extension_utils {

// Nanoseconds on the clock that file times come from.
using Time = int64_t;
Time now();

// A file's content or, if `names` is set, which of those names a folder holds. The second kind
// notices a new header that would shadow an old one.
struct Dependency {
  std::string path;
  Words names = {};
  Digest digest = {};
  // Device, inode, size and times when the digest was taken: only a shortcut past hashing again.
  // All zero if the file was so fresh that another edit could leave its times the same.
  std::array<int64_t, 5> stamp = {};
  // The latest moment at which the content may have last changed.
  Time changed_at = 0;

  bool exists() const { return digest != kAbsent; }
  // Brings the fields up to date. True if the digest or the stamp changed.
  bool refresh();

  static constexpr std::string_view kAbsent = "absent";
};

using Dependencies = std::vector<Dependency>;

std::string serialize(const Dependencies& dependencies);
// Gives nothing for text that serialize() did not write.
Dependencies deserialize(std::string_view text);

}  // namespace opwright::extension_utils
