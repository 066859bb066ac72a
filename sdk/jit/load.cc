#include "sdk/jit/load.h"

#include <cstdio>

#include "extension_utils/includes.h"
#include "sdk/core/cpu.h"
#include "sdk/jit/linked_libraries.h"

namespace opwright::sdk {

BuildResult build(const BuildOptions& options) {
  return extension_utils::build(options, {runtime_directory(), cpu_identity(), usable_cores()});
}

const Library& load(const BuildOptions& options) {
  const BuildResult result = build(options);
  std::fputs(result.warnings.c_str(), stderr);
  check_linked_libraries(result);
  return load_library(result.library);
}

extension_utils::Paths include_paths() {
  const auto includes = extension_utils::find_includes(runtime_directory());
  return {includes.opwright, includes.eigen};
}

}  // namespace opwright::sdk
