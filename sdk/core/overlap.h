// Whether tensors share memory. A "no" is certain; a "yes" is wrong only for strides that no
// slicing or transposing makes.
#pragma once

#include <opwright/tensor.h>

namespace opwright::sdk {

bool may_overlap(const Tensor& a, const Tensor& b);
// Whether two of its own elements are at one address, as in a broadcast view.
bool may_overlap_itself(const Tensor& tensor);
// Whether both name the same elements in the same order.
bool is_same_view(const Tensor& a, const Tensor& b);

}  // namespace opwright::sdk
