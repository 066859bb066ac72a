#include "extension_utils/preamble.h"

#include <algorithm>
#include <optional>
#include <set>

#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 64;

// Besides those of C++, which have no extension.
constexpr std::string_view kSystemHeaders[] = {
    "assert.h", "cuda.h",   "cuda_fp16.h", "cuda_runtime.h", "cuda_runtime_api.h", "float.h",
    "limits.h", "math.h",   "omp.h",       "stddef.h",       "stdint.h",           "stdio.h",
    "stdlib.h", "string.h", "time.h",      "unistd.h"};

bool is_system_header(std::string_view name) {
  return name.find_first_of("./") == std::string_view::npos || name.starts_with("sys/") ||
         std::ranges::count(kSystemHeaders, name) != 0;
}

// Consumes white space and comments, and then one line, which it returns.
std::string_view take_line(std::string_view& text) {
  const auto take_through = [&](std::string_view end, size_t from) {
    const std::string_view taken = text.substr(0, text.find(end, from));
    text.remove_prefix(std::min(taken.size() + end.size(), text.size()));
    return taken;
  };
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (text.starts_with("/*")) {
      take_through("*/", 2);
    } else if (const std::string_view line = take_through("\n", 0); !line.starts_with("//")) {
      return line;
    }
  }
}

// A main header's name, an empty one for anything else that matters, or none if nothing does.
using Found = std::optional<std::string>;

Found scan(const fs::path& file, const Words& folders, std::set<fs::path>& seen) {
  if (!seen.insert(file).second) return std::nullopt;
  if (seen.size() > kMaxFiles) return "";
  const std::string bytes = read_file(file).value_or("");
  std::string_view text = bytes;
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);

  const auto words_of = [](std::string_view line) {
    return line.starts_with('#') ? split(line, "# \t\r<>\"") : Words{};
  };
  for (std::string_view line; !(line = take_line(text)).empty();) {
    const Words words = words_of(line);
    if (words.size() < 2) return "";
    if (words[0] == "pragma" && words[1] == "once") continue;
    if (words[0] == "ifndef" && words[1].find("_H") != std::string::npos &&
        words_of(take_line(text)) == Words{"define", words[1]}) {
      continue;
    }
    if (words[0] != "include") return "";

    const bool is_main = words[1] == "paddle/extension.h" || words[1] == "opwright/extension.h";
    Words places = is_main ? Words() : folders;  // Our folder comes first.
    if (line.find('"') < line.find('<')) places.insert(places.begin(), file.parent_path());
    const auto place = std::ranges::find_if(places, [&](const fs::path& folder) {
      std::error_code ignored;
      return fs::exists(folder / words[1], ignored);
    });
    if (place != places.end()) {
      if (Found found = scan(fs::path(*place) / words[1], folders, seen)) return found;
    } else if (is_main) {
      return words[1];
    } else if (line.find_first_of("<\"") == std::string_view::npos || !is_system_header(words[1])) {
      return "";
    }
  }
  return std::nullopt;
}

}  // namespace

std::string leading_main_header(const fs::path& source, const Words& folders) {
  std::set<fs::path> seen;
  return scan(source, folders, seen).value_or("");
}

}  // namespace opwright::extension_utils
