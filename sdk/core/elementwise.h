// The driver behind <opwright/elementwise.h>: broadcasting, strides, casts and threads around one
// dense loop.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

// Threads pay from about this many bytes of the widest operand, for a loop as cheap as an addition.
inline constexpr int64_t kGrainBytes = int64_t{128} << 10;

// Checks the job's inputs, and gives the shape that they broadcast to.
Shape broadcast_shape(const OwElementwise& job);

// Allocates an output of the inputs' broadcast shape, and runs the job into it.
Tensor run_elementwise(const OwElementwise& job);

// `output` may have any strides. The inputs must broadcast to its shape and not overlap it.
void run_elementwise_into(const OwElementwise& job, const OwTensor& output);

}  // namespace opwright::sdk
