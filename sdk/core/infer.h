// The shapes and dtypes of an op's outputs, without running its kernel.
#pragma once

#include "sdk/core/op.h"

namespace opwright::sdk {

// These take arguments as Op::call does, but with a shape (a list of sizes, where -1 is unknown) or
// a dtype in place of each tensor, and give outputs in the same form. With no infer function, an
// output follows the input that it is in place of or the gradient of, or else the only input; in an
// elementwise op, its shape is that of the inputs broadcast.
Values infer_shapes(const Op& op, Values& arguments);
Values infer_dtypes(const Op& op, Values& arguments);

}  // namespace opwright::sdk
