// What the grad ops of both backends share.
#pragma once

#include <opwright/tensor.h>

#include <initializer_list>

namespace opwright::ops {

// Throws unless `out_grad` has the shape of the output, and a floating-point or complex dtype.
void check_out_grad(const Tensor& out_grad, Dims output_shape);

// Turns the gradient of a broadcast, promoted copy of `input` into the gradient of `input`.
// That of an integer input stays in floating point: in `otherwise`, if that is given.
Tensor gradient_for(const Tensor& input, const Tensor& gradient,
                    DataType otherwise = DataType::UNDEFINED);

// The same, but never `gradient` itself, since callers often change gradients in place.
Tensor own_gradient_for(const Tensor& input, const Tensor& gradient);

// How to compute the gradient of one operand of an elementwise op.
struct GradientPlan {
  const Tensor& operand;
  DataType dtype;   // of the operands
  DataType result;  // wider if the elements are still to be summed

  Tensor finish(const Tensor& elements) const { return gradient_for(operand, elements, dtype); }
};

GradientPlan plan_gradient(const Tensor& out_grad, std::initializer_list<const Tensor*> operands,
                           int which);

}  // namespace opwright::ops
