// nvcc pastes paths into shell commands and splits them at commas, so it is given links with plain
// names in place of paths that would not survive.
#pragma once

#include <optional>

#include "extension_utils/build_options.h"
#include "extension_utils/files.h"

namespace opwright::extension_utils {

bool is_plain(const std::filesystem::path& path);

class PlainPaths {
 public:
  // `path` itself if it is plain. A file whose own name is plain keeps its neighbours.
  std::string operator()(const std::filesystem::path& path);
  // Puts the real paths back into a tool's output.
  std::string restore(std::string text) const;

 private:
  std::optional<ScratchDirectory> links_;
  std::vector<std::pair<std::string, std::string>> real_paths_;
};

}  // namespace opwright::extension_utils
