// Finds our headers and Eigen's.
#pragma once

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

struct Includes {
  std::filesystem::path opwright;
  std::filesystem::path eigen;

  std::filesystem::path installation() const { return opwright.parent_path(); }
  std::filesystem::path main_header() const { return opwright / "opwright" / "extension.h"; }
  std::filesystem::path cuda_boundary() const { return opwright / "opwright/cuda/boundary.h"; }
  std::filesystem::path simulator() const { return opwright / "simulator"; }
  std::filesystem::path version_script() const { return opwright / "opwright" / "exports.map"; }
};

// A wheel, an editable install and a CMake build tree all have include/ beside the runtime's lib/.
Includes find_includes(const std::filesystem::path& runtime_directory);

}  // namespace opwright::extension_utils
