#include "sdk/core/builtins.h"

#include "sdk/core/cpu.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

// Leaves in `name` what the library calls the op.
const Library& library_for(std::string_view& name) {
  constexpr std::string_view kPrefix = "paddle.";
  if (!name.starts_with(kPrefix)) return builtins();
  name.remove_prefix(kPrefix.size());
  static const Library& paddle_api = load_library(runtime_directory() / "opwright_paddle_api.so");
  return paddle_api;
}

}  // namespace

const Library& builtins() {
  static const Library& library =
      load_library(runtime_directory() / concat("opwright_ops_", instruction_set_name(), ".so"));
  return library;
}

bool is_built_in(const Library& library) {
  return library.note().gpu_targets.empty() && &library == &builtins();
}

const Op& find_builtin(std::string_view name) {
  const Library& library = library_for(name);
  return library.op(name);
}

bool has_builtin(std::string_view name) {
  const Library& library = library_for(name);
  return library.ops().contains(name);
}

}  // namespace opwright::sdk
