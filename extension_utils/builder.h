// Sources in, an op library out.
#pragma once

#include <set>

#include "extension_utils/cache.h"

namespace opwright::extension_utils {

struct BuildResult {
  // In the cache, and safe from eviction while this result lives. Its name changes with its
  // content.
  std::filesystem::path library;
  std::string warnings;    // about targets, and what the tools printed if they ran
  Paths shared_libraries;  // those that it links against, apart from the toolchain's
  Words compiler;          // with all flags that C++ sources share
  int commands_run = 0;
  bool has_cuda = false;
  bool is_native = false;  // built for this very CPU
  // The sources and headers that are neither the toolchain's nor opwright's, as they were read.
  std::map<std::string, Digest> own_files;
  // The paths among the same folders whose mere presence may have mattered.
  std::set<std::string> own_lookups;
  std::vector<Artifact> objects;
  Hold hold;
};

// These compile only what changed, in parallel, and throw BuildError. `more_objects` are linked in.
BuildResult build(const BuildOptions& options, const Host& host,
                  const std::vector<Artifact>& more_objects = {});
std::vector<Artifact> compile(const BuildOptions& options, const Host& host);

// For each source, a command that clangd understands. It ends with the source's name.
std::vector<Words> compile_commands(const BuildOptions& options, const Host& host);

}  // namespace opwright::extension_utils
