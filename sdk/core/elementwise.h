// The driver behind <opwright/elementwise.h>: broadcasting, strides, casts and threads around one
// dense loop.
#pragma once

#include <opwright/tensor.h>

#include <algorithm>

namespace opwright::sdk {

// A library of an older version has shorter structs.
template <typename Job>
Job in_full(const Job& given) {
  Job job{};
  __builtin_memcpy(&job, &given, std::min<size_t>(given.struct_size, sizeof job));
  return job;
}

// Threads pay from about this many bytes of the widest operand, for a loop as cheap as an addition.
inline constexpr int64_t kGrainBytes = int64_t{128} << 10;

// Checks the job's inputs, and gives the shape that they broadcast to.
Shape broadcast_shape(const OwElementwise& job);

Tensor allocate_elementwise_output(const OwElementwise& job, Dims shape, Place place);

// A job with no loop, which stands for a cast of its one input.
inline OwElementwise cast_job(OwTensor* const* input, const int32_t* dtypes) {
  return {sizeof(OwElementwise), 1, input, dtypes, dtypes, 1, nullptr, nullptr, nullptr, nullptr};
}

// Allocates an output of the inputs' broadcast shape, and runs the job into it.
Tensor run_elementwise(const OwElementwise& job);

// `output` may have any strides. The inputs must broadcast to its shape and not overlap it.
void run_elementwise_into(const OwElementwise& job, const OwTensor& output);

}  // namespace opwright::sdk
