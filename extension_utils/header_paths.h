// The places in a compiler's command that name a header, or a folder of headers.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

struct HeaderPath {
  size_t word;
  size_t offset;  // 0 if its option is the word before
  bool is_folder;
  std::string path;
};

std::vector<HeaderPath> header_paths_in(const Words& command);

// With each such path replaced by what `change` makes of it.
Words with_header_paths(Words command,
                        const std::function<std::string(const std::string&)>& change);

// Relative folders stay. What is left is the same for every project that has these flags.
Words without_header_paths(Words command);

// The folders that the command has searched.
Words include_folders(const Words& command);
// The headers that the command names itself.
Words forced_includes(const Words& command);

}  // namespace opwright::extension_utils
