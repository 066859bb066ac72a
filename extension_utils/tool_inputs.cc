#include "extension_utils/tool_inputs.h"

#include <algorithm>
#include <map>
#include <set>

#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

using Names = std::set<std::string>;

// The rest of `file` after `folder`, or empty if it is not inside.
std::string relative_to(const std::string& folder, const std::string& file) {
  if (folder == "." && !file.starts_with('/')) return file;
  const std::string prefix = folder.ends_with('/') ? folder : folder + "/";
  return file.starts_with(prefix) ? file.substr(prefix.size()) : "";
}

// The names that a file looks up, whether or not the preprocessor reached them.
struct Lookups {
  Names quoted;  // tried beside the file first
  Names probed;
  Names absolute;
  bool has_computed_include = false;
};

Lookups scan_lookups(std::string_view text) {
  constexpr std::string_view kInclude = "include";
  Lookups lookups;
  for (size_t at = 0; (at = text.find(kInclude, at)) != std::string_view::npos;
       at += kInclude.size()) {
    const std::string_view before = text.substr(0, at);
    const bool is_probe = before.ends_with("__has_");
    const bool is_directive = before.substr(0, before.find_last_not_of(" \t") + 1).ends_with('#');
    std::string_view rest = text.substr(at + kInclude.size());
    if (rest.starts_with("_next")) rest.remove_prefix(5);
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t("), rest.size()));
    if (!is_probe && !is_directive) continue;
    if (!rest.starts_with('"') && !rest.starts_with('<')) {
      lookups.has_computed_include |= is_directive;
      continue;
    }
    const std::string name(rest.substr(1, rest.find_first_of(">\"\n", 1) - 1));
    if (is_probe) lookups.probed.insert(name);
    if (name.starts_with('/')) lookups.absolute.insert(name);
    if (rest.starts_with('"')) lookups.quoted.insert(name);
  }
  return lookups;
}

// Follows each name down from each folder, and watches the last folder on the way that exists.
class Watches {
 public:
  void add(const std::string& root, const std::string& name) {
    std::string folder = name.starts_with('/') ? "/" : root;
    const Words parts = split(name, "/");
    for (size_t i = 0; i < parts.size(); ++i) {
      std::string deeper = (folder == "/" ? "" : folder) + "/" + parts[i];
      if (i + 1 == parts.size() || !is_folder(deeper)) {
        names_in_[folder].insert(parts[i]);
        return;
      }
      folder = std::move(deeper);
    }
  }

  void append_to(Dependencies& dependencies) const {
    for (const auto& [folder, names] : names_in_) {
      Dependency& watch = dependencies.emplace_back(Dependency{folder});
      for (const std::string& name : names) (watch.names += name) += '/';
    }
  }

 private:
  bool is_folder(const std::string& path) {
    const auto [entry, added] = folders_.try_emplace(path);
    std::error_code ignored;
    if (added) entry->second = fs::is_directory(path, ignored);
    return entry->second;
  }

  std::map<std::string, bool> folders_;
  std::map<std::string, Names> names_in_;
};

bool is_file(const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// A linker names an archive's member as "libx.a(member.o)" or "(libx.a)member.o".
std::string file_in_trace_line(const std::string& line) {
  if (is_file(line)) return line;
  const size_t open = line.rfind('(');
  if (open == std::string::npos) return {};
  for (std::string part :
       {line.substr(0, open), line.substr(open + 1, line.rfind(')') - open - 1)}) {
    if (is_file(part)) return part;
  }
  return {};
}

}  // namespace

Words parse_depfile(std::string_view text) {
  Words files;
  std::string file;
  const auto finish_word = [&] {
    if (!file.empty()) files.push_back(std::move(file));
    file.clear();
  };
  for (size_t i = std::min(text.find(':'), text.size()) + 1; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "\\\n") {
      finish_word();
      ++i;
    } else if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "\\:" || pair == "$$") {
      file += text[++i];
    } else if (text[i] == '\n') {
      break;  // Any further rules are the phony ones of -MP.
    } else if (text[i] == ' ' || text[i] == '\t') {
      finish_word();
    } else {
      file += text[i];
    }
  }
  finish_word();
  return files;
}

Dependencies compile_inputs(const Words& files, const Words& search_path, const Words& forced) {
  Names roots(search_path.begin(), search_path.end());
  // GCC reports a system header by its real path, where that is the shorter.
  std::multimap<std::string, std::string> real_folders;
  for (const std::string& root : roots) {
    std::error_code ignored;
    const std::string real = fs::weakly_canonical(root, ignored);
    if (real != root && real + "/" != root) real_folders.emplace(real, root);
  }
  Dependencies dependencies;
  Watches watches;
  for (const std::string& name : forced) {
    if (!name.starts_with('/')) watches.add(".", name);
  }
  Names names;
  for (const std::string& file : files) {
    dependencies.push_back({file});
    for (const std::string& root : search_path) names.insert(relative_to(root, file));
    for (const auto& [real, root] : real_folders) {
      // The file would stay as it is if a link on the way came to point elsewhere.
      if (const std::string name = relative_to(real, file); !name.empty()) {
        names.insert(name);
        watches.add(root, ".");
      }
    }
    Lookups lookups = scan_lookups(read_file(file).value_or(""));
    const std::string folder =
        file.find('/') == std::string::npos ? "." : fs::path(file).parent_path();
    for (const std::string& name : lookups.quoted) watches.add(folder, name);
    for (const std::string& name : lookups.absolute) {
      // The second slash keeps the name from moving with a folder that holds it.
      if (std::ranges::count(files, name) != 0) dependencies.push_back({'/' + name});
    }
    if (lookups.has_computed_include) roots.insert(folder);
    names.merge(lookups.probed);
  }
  for (const std::string& root : roots) {
    for (const std::string& name : names) watches.add(root, name);
  }
  watches.append_to(dependencies);
  return dependencies;
}

Dependencies link_inputs(std::string_view trace, const Words& search_path) {
  Dependencies dependencies;
  Watches watches;
  for (const std::string& line : split(trace, "\n")) {
    const std::string file = file_in_trace_line(line);
    if (file.empty()) continue;
    dependencies.push_back({file});
    const std::string stem = fs::path(file).stem();
    if (!stem.starts_with("lib")) continue;
    for (const std::string& folder : search_path) {
      watches.add(folder, stem + ".so");
      watches.add(folder, stem + ".a");
    }
  }
  watches.append_to(dependencies);
  return dependencies;
}

}  // namespace opwright::extension_utils
