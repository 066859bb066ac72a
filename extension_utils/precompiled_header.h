// The main header takes half or more of a small op's build, and three times as long to precompile.
// So that is done once for each set of flags, by a process that no load waits for.
#pragma once

#include "extension_utils/cache.h"

namespace opwright::extension_utils {

class PrecompiledHeader {
 public:
  struct Recipe {
    Words command;  // the compiler and its flags
    std::filesystem::path header;
    std::filesystem::path compiler_report;  // the result of probe_step()
    Digest identity;                        // of all else that decides what the command does
  };

  PrecompiledHeader(Cache cache, Recipe recipe)
      : cache_(std::move(cache)), recipe_(std::move(recipe)) {}

  // Only with GCC, and only if no flag includes a header ahead of ours. A launcher such as ccache
  // would find no two of these commands alike.
  bool is_possible() const;

  // Calls `compile` with the flags that use the header, and gives what both read. Empty if there is
  // no sound header in the cache. `scratch` is a folder of the caller's.
  std::optional<Dependencies> use(const std::filesystem::path& scratch,
                                  const std::function<Dependencies(const Words&)>& compile) const;

  // Starts the program that calls run_program(). A failure costs only speed, so none is reported.
  void make_in_background(const std::filesystem::path& runtime_directory) const;
  static void run_program(const Words& arguments);

 private:
  Step step() const;
  Dependencies precompile(const std::filesystem::path& output) const;

  Cache cache_;
  Recipe recipe_;
};

}  // namespace opwright::extension_utils
