#include "extension_utils/movable_folders.h"

#include <algorithm>
#include <charconv>

#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

// No path that a tool reports has one.
constexpr char kMark = '\n';

}  // namespace

bool is_inside(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/' || folder.ends_with('/'));
}

MovableFolders::MovableFolders(const std::filesystem::path& installation, const Words& candidates,
                               const Words& fixed) {
  // Compilers disagree on which '=' ends the folder in a prefix map.
  const auto can_move = [&](const std::string& folder) {
    return folder.starts_with('/') && folder.find('=') == std::string::npos &&
           std::ranges::none_of(fixed, [&](const std::string& other) {
             return is_inside(folder, other) || is_inside(other, folder);
           });
  };
  // It stays a folder of its own, since a virtual environment often lies inside the project.
  if (can_move(installation)) folders_.push_back(installation);
  Words usable;
  for (const std::string& candidate : candidates) {
    std::string folder = candidate.substr(0, candidate.find_last_not_of('/') + 1);
    if (can_move(folder) && !is_inside(folder, installation.native()))
      usable.push_back(std::move(folder));
  }
  for (const std::string& folder : usable) {
    const auto holds_it = [&](const std::string& other) {
      return other != folder && is_inside(folder, other);
    };
    if (std::ranges::none_of(usable, holds_it) && std::ranges::count(folders_, folder) == 0)
      folders_.push_back(folder);
  }
}

std::string MovableFolders::hide(const std::string& path) const {
  for (size_t i = 0; i < folders_.size(); ++i) {
    if (is_inside(path, folders_[i]))
      return (kMark + std::to_string(i)).append(path, folders_[i].size());
  }
  return path;
}

std::string MovableFolders::reveal(std::string hidden) const {
  if (!hidden.starts_with(kMark)) return hidden;
  size_t number = folders_.size();
  const char* const rest =
      std::from_chars(hidden.data() + 1, hidden.data() + hidden.size(), number).ptr;
  if (number < folders_.size()) hidden.replace(0, rest - hidden.data(), folders_[number]);
  return hidden;
}

Words MovableFolders::mentioned_in(const Words& words) const {
  Words mentioned = folders_;
  std::erase_if(mentioned, [&](const std::string& folder) {
    return std::ranges::none_of(
        words, [&](const std::string& word) { return word.find(folder) != std::string::npos; });
  });
  return mentioned;
}

// The last that fits is the one that counts, so the installation's comes last.
Words MovableFolders::prefix_maps() const {
  Words flags;
  for (const std::string& folder : folders_)
    flags.insert(flags.begin(), "-fmacro-prefix-map=" + folder + "/=");
  return flags;
}

bool records_paths(const Words& command) {
  return std::ranges::any_of(command, [](const std::string& word) {
    Words flags = word.starts_with("-Xcompiler") ? split(word, "=, ") : split(word, ",");
    std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-gencode"); });
    return has_flag(flags, {"-g", "-G", "--debug", "--device-debug", "-lineinfo",
                            "--generate-line-info", "--coverage", "-ftest-coverage", "-fprofile",
                            "-fsanitize", "-ffile-prefix-map", "-fmacro-prefix-map", "@"});
  });
}

}  // namespace opwright::extension_utils
