// The driver behind <opwright/reduce.h>.
//
// One pass folds runs of up to 256 elements along one axis, and passes repeat on their own results
// until each reduced axis has size 1. That tree keeps rounding errors small. Its form follows from
// the shape alone, so neither threads nor strides can change a bit of the result.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

// A dense tensor of states.
Tensor run_reduction(const OwReduction& given);

Shape reduced_shape(Dims shape, uint64_t axes, bool keep_dims);
// The result for a `shape` that has no elements.
Tensor identities(const OwReduction& job, Dims shape, Place place);

}  // namespace opwright::sdk
