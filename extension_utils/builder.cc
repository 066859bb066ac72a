#include "extension_utils/builder.h"

#include <algorithm>

#include "extension_utils/build_error.h"
#include "extension_utils/compiling.h"
#include "extension_utils/linking.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

namespace fs = std::filesystem;

template <typename Work>
auto in_workshop(const BuildOptions& options, const Host& host, const Work& work) try {
  Workshop workshop(options, host);
  return work(workshop);
} catch (const fs::filesystem_error& error) {
  throw BuildError(error.what());
}

void list_own_files(const Workshop& shop, BuildResult& result) {
  Words others{shop.includes.opwright, shop.host.runtime_directory};
  append(others, shop.commands.toolkit_folders());
  for (const std::string& folder : shop.system_folders) {
    if (folder.starts_with('/')) others.push_back(folder);
  }
  for (const Artifact& object : result.objects) {
    for (const Dependency& input : object.dependencies) {
      const auto holds_it = [&](const std::string& folder) {
        return is_inside(input.path, folder);
      };
      if (std::ranges::any_of(others, holds_it)) continue;
      if (input.names.empty()) result.own_files.emplace(input.path, input.digest);
      for (const std::string& name : split(input.names, "/"))
        result.own_lookups.insert(input.path + "/" + name);
    }
  }
  for (const Source& source : shop.sources) {
    if (source.is_inline) result.own_files.erase(source.path);
  }
}

}  // namespace

BuildResult build(const BuildOptions& options, const Host& host,
                  const std::vector<Artifact>& more_objects) {
  return in_workshop(options, host, [&](Workshop& shop) {
    BuildResult result;
    result.compiler = shop.commands.host_compiler();
    result.objects = compile_sources(shop);
    list_own_files(shop, result);
    result.objects.insert(result.objects.end(), more_objects.begin(), more_objects.end());
    const Artifact library = link_objects(shop, result.objects);
    result.library = library.path;
    result.hold = library.hold;
    result.shared_libraries = shared_libraries_of(library, shop.commands);
    result.has_cuda = shop.has_cuda;
    result.is_native = shop.commands.is_native();
    result.warnings = shop.warnings;
    result.commands_run = shop.commands_run;
    return result;
  });
}

std::vector<Artifact> compile(const BuildOptions& options, const Host& host) {
  return in_workshop(options, host, compile_sources);
}

std::vector<Words> compile_commands(const BuildOptions& options, const Host& host) {
  return in_workshop(options, host, [](const Workshop& shop) {
    std::vector<Words> commands;
    commands.reserve(shop.sources.size());
    for (const Source& source : shop.sources)
      commands.push_back(shop.commands.compile_for_editors(source));
    return commands;
  });
}

}  // namespace opwright::extension_utils
