#include "sdk/jit/linked_libraries.h"

#include <dlfcn.h>

#include "extension_utils/files.h"
#include "sdk/core/errors.h"

namespace opwright::sdk {

void check_linked_libraries(const extension_utils::BuildResult& result) {
  if (result.shared_libraries.empty()) return;
  const std::string mapped = extension_utils::read_file("/proc/self/maps").value_or("");
  for (const std::filesystem::path& library : result.shared_libraries) {
    const std::string file = std::filesystem::weakly_canonical(library);
    if (mapped.empty() || mapped.find(file + "\n") != std::string::npos) continue;
    void* const namesake = dlopen(library.filename().c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (namesake != nullptr) dlclose(namesake);
    if (namesake == nullptr && mapped.find(file + " (deleted)") == std::string::npos) continue;
    fail(OW_ERROR_RUNTIME, "the ops link against '", library.native(),
         "', but this process has loaded an older or another library of that name, which they "
         "would run instead; "
         "restart the process, or link it statically");
  }
}

}  // namespace opwright::sdk
