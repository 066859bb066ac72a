// Copies in which a GPU holds either end.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

// `from` broadcasts to `to`, which has elements, and the two do not overlap. The copy is queued on
// the current stream, and waited for only if it goes from one device to another.
void copy_with_gpu(const Tensor& to, const Tensor& from);

}  // namespace opwright::sdk
