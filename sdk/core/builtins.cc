#include "sdk/core/builtins.h"

#include "sdk/core/cpu.h"
#include "sdk/core/text.h"

namespace opwright::sdk {

const Library& builtins() {
  static const Library& library = load_library(
      runtime_directory() / concat("opwright_ops_", name_of(instruction_set()), ".so"));
  return library;
}

}  // namespace opwright::sdk
