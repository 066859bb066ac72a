#include "extension_utils/includes.h"

#include "extension_utils/build_error.h"

namespace opwright::extension_utils {

Includes find_includes(const std::filesystem::path& runtime_directory) {
  const std::filesystem::path root = runtime_directory.parent_path() / "include";
  Includes includes{root, root / "eigen3"};
  for (const auto& file : {includes.main_header(), includes.eigen / "Eigen" / "Core"}) {
    if (!std::filesystem::exists(file)) {
      throw BuildError("'" + file.native() + "' is missing; reinstall opwright");
    }
  }
  return includes;
}

}  // namespace opwright::extension_utils
