// The driver behind <opwright/elementwise.h>: broadcasting, strides, casts and threads around one
// dense loop.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

// Allocates a dense output of the inputs' broadcast shape, and runs the job into it.
Tensor run_elementwise(const OwElementwise& job);

// `output` may have any strides. The inputs must broadcast to its shape and not overlap it.
void run_elementwise_into(const OwElementwise& job, const OwTensor& output);

}  // namespace opwright::sdk
