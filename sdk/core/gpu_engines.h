// The drivers of the two engines for inputs on a GPU: they plan the axes, and launch.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

// The first input that is on a GPU, or null. Throws if another is elsewhere, unless that is a
// single element on the host, which travels with the launch.
const OwTensor* input_on_gpu(const OwElementwise& job);

// These take jobs with an input on a GPU, as the library gave them.
Tensor run_elementwise_on_gpu(const OwElementwise& given);
Tensor run_reduction_on_gpu(const OwReduction& given);

// A job with neither a loop nor a functor only casts.
void launch_elementwise(const OwElementwise& job, const OwTensor& output);

}  // namespace opwright::sdk
