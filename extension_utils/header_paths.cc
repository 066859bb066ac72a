#include "extension_utils/header_paths.h"

#include <algorithm>

namespace opwright::extension_utils {
namespace {

struct Option {
  std::string_view name;
  bool takes_folder;
};

constexpr Option kOptions[] = {{"-I", true},        {"-isystem=", true},  {"-isystem", true},
                               {"-iquote", true},   {"-idirafter", true}, {"--include-path=", true},
                               {"-include", false}, {"-imacros", false}};

Words paths_of(const Words& command, bool are_folders) {
  Words paths;
  for (HeaderPath& found : header_paths_in(command)) {
    if (found.is_folder == are_folders) paths.push_back(std::move(found.path));
  }
  return paths;
}

}  // namespace

std::vector<HeaderPath> header_paths_in(const Words& command) {
  std::vector<HeaderPath> paths;
  for (size_t i = 0; i < command.size(); ++i) {
    const auto* const option = std::ranges::find_if(
        kOptions, [&](const Option& each) { return command[i].starts_with(each.name); });
    if (option == std::end(kOptions)) continue;
    const size_t offset = command[i] == option->name ? 0 : option->name.size();
    if (offset == 0 && ++i == command.size()) break;
    paths.push_back({i, offset, option->takes_folder, command[i].substr(offset)});
  }
  return paths;
}

Words with_header_paths(Words command,
                        const std::function<std::string(const std::string&)>& change) {
  for (const HeaderPath& found : header_paths_in(command))
    command[found.word].replace(found.offset, std::string::npos, change(found.path));
  return command;
}

Words without_header_paths(Words command) {
  for (const HeaderPath& found : header_paths_in(command)) {
    const bool is_passed_on = found.word > 1 && command[found.word - 1].starts_with("-X");
    if ((found.is_folder && !found.path.starts_with('/')) || is_passed_on) continue;
    command[found.word].clear();
    if (found.offset == 0) command[found.word - 1].clear();
  }
  std::erase(command, "");
  return command;
}

Words include_folders(const Words& command) { return paths_of(command, true); }
Words forced_includes(const Words& command) { return paths_of(command, false); }

}  // namespace opwright::extension_utils
