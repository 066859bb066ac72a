// What every built-in op's file starts from.
#pragma once

#include <opwright/extension.h>
#include <opwright/int_array.h>
#include <opwright/ops.h>

#include <vector>

namespace opwright::ops {

// The default rule, that an output is like the only input, would be wrong for most built-ins.
inline std::vector<int64_t> unknown_shape() { OW_THROW("this op has no shape function"); }
inline DataType unknown_dtype() { OW_THROW("this op has no dtype function"); }

// Kernels check their arguments once, and then ask this.
inline bool use_reference() { return __builtin_strcmp(current_backend(), "reference") == 0; }

// A dense copy, made by the current backend.
Tensor copy_as(const Tensor& x, DataType dtype);
// `x` itself if it has that dtype already.
Tensor as_dtype(const Tensor& x, DataType dtype);

// The dtype to hold intermediate results of `dtype` in: float32 for halves, and on the reference
// backend double precision for all.
DataType working_dtype(DataType dtype);

}  // namespace opwright::ops

#define OW_BUILTIN_OF_ORDER(name, order) \
  OW_BUILD_OP_OF_ORDER(name, order).AcceptStrided().KeepsNoTensors()
#define OW_BUILTIN_GRAD(name) OW_BUILTIN_OF_ORDER(#name, 1)
#define OW_BUILTIN(name, doc)                                          \
  OW_BUILTIN_OF_ORDER(#name, 0)                                        \
      .Doc(doc)                                                        \
      .SetInferShapeFn(OW_INFER_SHAPE(::opwright::ops::unknown_shape)) \
      .SetInferDtypeFn(OW_INFER_DTYPE(::opwright::ops::unknown_dtype))
