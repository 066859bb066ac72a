// The functions of Paddle's C++ API whose parameters or results differ from a built-in's. They are
// made of built-ins, and <paddle/extension.h> calls them as "paddle.<name>".
#pragma once

#include <opwright/extension.h>
#include <opwright/ops.h>

#include <string_view>
#include <vector>

#include "ops/layout.h"

namespace opwright::paddle_api {

namespace ow = opwright;
using namespace opwright::ops;

// Declares an input or an attr for each parameter of `kernel`. A result that is a list, a pair or
// a tuple is one Vec output.
OpBuilder define(const char* name, const OwFunction* kernel);

// As Paddle reads a list of axes: empty means all.
inline Axes axes_of(IntArray axis, bool reduce_all = false) {
  return reduce_all || axis.size() == 0 ? Axes() : Axes(axis);
}

// Paddle lets axis 0 or -1 stand for a 0-d tensor's one element.
inline Tensor at_least_1d(const Tensor& x) { return x.ndim() == 0 ? x.view({1}) : x; }

// Axes [begin, end) become one.
Tensor with_axes_merged(const Tensor& x, int begin, int end);

inline Tensor positions(int64_t count) { return ow::arange(0, count); }

}  // namespace opwright::paddle_api

// On a GPU, such a function runs on copies on the CPU.
#define OW_PADDLE_CPU_FUNCTION_AS(name, ...)                                                  \
  [[maybe_unused]] static const ::opwright::OpBuilder OW_JOIN_EXPANDED(ow_op_, __COUNTER__) = \
      ::opwright::paddle_api::define(#name, OW_KERNEL(__VA_ARGS__))
#define OW_PADDLE_CPU_FUNCTION(name) OW_PADDLE_CPU_FUNCTION_AS(name, name)
#define OW_PADDLE_FUNCTION_AS(name, ...) OW_PADDLE_CPU_FUNCTION_AS(name, __VA_ARGS__).AnyDevice()
#define OW_PADDLE_FUNCTION(name) OW_PADDLE_FUNCTION_AS(name, name)
// Paddle gives a view of the input, with strides, so the runtime must not make the result dense.
#define OW_PADDLE_VIEW(name) OW_PADDLE_FUNCTION(name).Metadata("paddle_view", "")
