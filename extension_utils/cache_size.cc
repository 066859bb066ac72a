#include "extension_utils/cache_size.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "extension_utils/build_error.h"
#include "extension_utils/cache_entry.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kDefaultMaxBytes = int64_t{2} << 30;
constexpr int64_t kBlockBytes = 4096;
// No compiler takes this long, and its machine may be one whose locks we cannot see.
constexpr time_t kSecondsUntilAbandoned = time_t{6} * 3600;
constexpr const char* kKinds[] = {"compilers", "libraries",   "locks",   "manifests",
                                  "objects",   "precompiled", "sources", "scratch"};

// A file, or a folder that goes as a whole.
struct Entry {
  std::string kind;
  fs::path path;
  time_t used;
  int64_t bytes;
};

// Whatever vanishes meanwhile is left out. Links are not followed.
Paths children_of(const fs::path& folder) {
  Paths children;
  std::error_code error;
  if (fs::is_symlink(folder, error)) return children;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    children.push_back(each->path());
  }
  return children;
}

Entry entry_at(const std::string& kind, const fs::path& path) {
  struct stat status{};
  lstat(path.c_str(), &status);
  Entry entry{kind, path, status.st_mtime, (status.st_size / kBlockBytes + 1) * kBlockBytes};
  for (const fs::path& child : S_ISDIR(status.st_mode) ? children_of(path) : Paths())
    entry.bytes += entry_at(kind, child).bytes;
  return entry;
}

bool is_ours(std::string_view kind, const std::string& name) {
  if (kind == "scratch") return name.starts_with("opwright-");
  return std::ranges::any_of(split(name, "-."), [](const std::string& part) {
    return part.size() == 32 && part.find_first_not_of("0123456789abcdef") == std::string::npos;
  });
}

void list_entries(const fs::path& folder, std::vector<Entry>& entries) {
  const std::string kind = folder.filename();
  for (const fs::path& path : children_of(folder)) {
    if (is_ours(kind, path.filename())) entries.push_back(entry_at(kind, path));
  }
}

// Under every version's layout, since they share the bound.
std::vector<Entry> entries_under(const fs::path& root) {
  std::vector<Entry> entries;
  for (const fs::path& layout : children_of(root / "")) {
    const std::string name = layout.filename();
    if (!name.starts_with('v') || name.find_first_not_of("0123456789", 1) != std::string::npos)
      continue;
    for (const char* kind : kKinds) list_entries(layout / kind, entries);
  }
  return entries;
}

bool remove_tree(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(path, ignored))) return remove_unless_held(path);
  return std::ranges::all_of(children_of(path), remove_tree) && rmdir(path.c_str()) == 0;
}

bool may_be_at_work(const Entry& entry) {
  return entry.kind == "scratch" && entry.used + kSecondsUntilAbandoned > time(nullptr);
}

}  // namespace

int64_t max_cache_bytes() {
  const std::string setting = environment("OPWRIGHT_CACHE_MAX_SIZE");
  std::string text = lower_case(setting);
  std::erase(text, ' ');
  if (text.empty()) return kDefaultMaxBytes;
  double number = -1;
  const std::string unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const Words units{"b", "k kb kib", "m mb mib", "g gb gib", "t tb tib"};
  for (int power = 0; power < std::ssize(units) && number >= 0 && number < 1e15; ++power) {
    if (unit.empty() || std::ranges::count(split(units[power], " "), unit) != 0)
      return static_cast<int64_t>(std::min(std::ldexp(number, 10 * power), 1e18));
  }
  throw BuildError("OPWRIGHT_CACHE_MAX_SIZE is '" + setting +
                   "', but must be a size such as 500M or 10G");
}

std::map<std::string, CacheUsage> measure_cache(const fs::path& root) {
  std::map<std::string, CacheUsage> usage;
  for (const Entry& entry : entries_under(root)) {
    ++usage[entry.kind].entries;
    usage[entry.kind].bytes += entry.bytes;
  }
  return usage;
}

void trim_cache(const fs::path& root, int64_t bytes) {
  std::vector<Entry> entries = entries_under(root);
  std::ranges::sort(entries, {}, &Entry::used);
  int64_t total = 0;
  for (const Entry& entry : entries) total += entry.bytes;
  for (const Entry& entry : entries) {
    if (total > bytes && !may_be_at_work(entry) && remove_tree(entry.path)) total -= entry.bytes;
  }
}

void sweep_scratch(const fs::path& folder) {
  std::vector<Entry> entries;
  list_entries(folder, entries);
  for (const Entry& entry : entries) {
    if (!may_be_at_work(entry)) remove_tree(entry.path);
  }
}

}  // namespace opwright::extension_utils
