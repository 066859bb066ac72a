// Turns preprocessed CUDA into C++ that calls <simulator/device/kernel.h>.
#pragma once

#include <string>
#include <string_view>

namespace opwright::extension_utils {

// Throws BuildError, with the file and line, for what it cannot rewrite.
std::string rewrite_for_simulator(std::string_view preprocessed);

// nvcc preprocesses twice, and only device code sees __CUDA_ARCH__. This gives `for_device` with
// the body of each host function taken from `for_host`.
std::string merge_passes(std::string_view for_device, std::string_view for_host);

}  // namespace opwright::extension_utils
