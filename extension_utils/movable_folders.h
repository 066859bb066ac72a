// Keeps the places of a project, and of opwright itself, out of a step's key. A path inside one of
// these folders is keyed by the folder's number, so a copy elsewhere finds the same results.
#pragma once

#include <string_view>

#include "extension_utils/build_options.h"

namespace opwright::extension_utils {

// Compares the text alone. A folder is inside itself.
bool is_inside(std::string_view path, std::string_view folder);

class MovableFolders {
 public:
  MovableFolders() = default;
  // The outermost of `candidates`, which may be files too. Any that overlaps one of the compiler's
  // own `fixed` folders is left out, since a file in both could have been reached either way.
  MovableFolders(const std::filesystem::path& installation, const Words& candidates,
                 const Words& fixed);

  const Words& folders() const { return folders_; }

  std::string hide(const std::string& path) const;
  std::string reveal(std::string hidden) const;
  // Those that `words` still mention, as a macro's value may. They belong in the key.
  Words mentioned_in(const Words& words) const;
  // The flags that make __FILE__ start from these folders.
  Words prefix_maps() const;

 private:
  Words folders_;
};

// Whether the object file holds full paths whatever __FILE__ is, as it does with debug information.
bool records_paths(const Words& command);

}  // namespace opwright::extension_utils
