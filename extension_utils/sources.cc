#include "extension_utils/sources.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "extension_utils/build_error.h"
#include "extension_utils/files.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNameBytes = 128;

// Empty for a header.
std::optional<Language> language_of(const fs::path& path) {
  if (path.extension() == ".c") return Language::kC;
  const std::string extension = lower_case(path.extension());
  const auto is_one_of = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::find(extensions, extension) != extensions.end();
  };
  if (is_one_of({".cc", ".cpp", ".cxx", ".c++", ".c"})) return Language::kCxx;
  if (extension == ".cu") return Language::kCuda;
  if (is_one_of({".h", ".hh", ".hpp", ".hxx", ".cuh"})) return std::nullopt;
  throw BuildError("'" + path.native() +
                   "' is no source file: it must end in .cc, .cpp, .cxx, .c or .cu");
}

void check_name(const std::string& name) {
  if (name.empty() || name.size() > kMaxNameBytes ||
      name.find_first_of(std::string_view("/\n\0", 3)) != std::string::npos) {
    throw BuildError("a module's name must have 1 to " + std::to_string(kMaxNameBytes) +
                     " bytes and no slash or line break, unlike '" + name + "'");
  }
}

}  // namespace

void require_file(const fs::path& path, const std::string& role) {
  if (path.native().find('\n') != std::string::npos) {
    throw BuildError("compilers cannot report a path with a line break, such as '" + path.native() +
                     "'");
  }
  if (access(path.c_str(), R_OK) != 0) fail_on_file("read the " + role, path, errno);
  if (!fs::is_regular_file(path)) {
    throw BuildError("the " + role + " '" + path.native() + "' is not a regular file");
  }
}

std::vector<Source> collect_sources(const BuildOptions& options, const Cache& cache) {
  check_name(options.name);
  std::vector<Source> sources;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const fs::path& given : options.sources) {
    const fs::path path = given.empty() ? given : fs::absolute(given);
    require_file(path, "source");
    const std::optional<Language> language = language_of(path);
    struct stat status{};
    stat(path.c_str(), &status);
    if (language && seen.emplace(status.st_dev, status.st_ino).second)
      sources.push_back({path, *language});
  }
  for (const InlineSource& source : options.inline_sources) {
    const std::string name = options.name + (source.is_cuda ? ".cu" : ".cc");
    const Artifact stored = cache.store({{name, source.text}});
    sources.push_back(
        {stored.path / name, source.is_cuda ? Language::kCuda : Language::kCxx, true, stored.hold});
  }
  if (sources.empty()) throw BuildError("module '" + options.name + "' has no source to compile");
  return sources;
}

}  // namespace opwright::extension_utils
