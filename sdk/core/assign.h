// Copies between tensors of any layouts and dtypes.
#pragma once

#include <opwright/abi.h>

namespace opwright::sdk {

// See OwRuntime::assign.
void assign(OwTensor* destination, const OwValue& source);

}  // namespace opwright::sdk
