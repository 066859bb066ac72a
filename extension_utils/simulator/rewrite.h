// Turns preprocessed CUDA into C++ that calls <simulator/device/kernel.h>.
#pragma once

#include <string>
#include <string_view>

namespace opwright::extension_utils {

// Throws BuildError, with the file and line, for what it cannot rewrite.
std::string rewrite_for_simulator(std::string_view preprocessed);

}  // namespace opwright::extension_utils
