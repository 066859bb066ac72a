#pragma once

#include <stdexcept>

namespace opwright::extension_utils {

// Anything that stops a build. A failed command's message holds the command and its own output.
class BuildError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace opwright::extension_utils
