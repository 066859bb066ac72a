// Makes one source of what the preprocessor gives the device and the host.
#pragma once

#include <string>
#include <string_view>

namespace opwright::extension_utils {

// nvcc preprocesses twice, and only device code sees __CUDA_ARCH__. This gives `for_device` with
// the body of each host function taken from `for_host`.
std::string merge_passes(std::string_view for_device, std::string_view for_host);

}  // namespace opwright::extension_utils
