// The reference backend: plain loops on one thread, and libm, in at least double precision. It is
// the oracle, so it shares no algorithm with the simd backend. Callers have checked all arguments.
#pragma once

#include <opwright/tensor.h>

#include <vector>

#include "ops/convolution.h"

namespace opwright::ops::reference {

// Of equal shapes.
void assign(Tensor& destination, const Tensor& source);
Tensor cast(const Tensor& x, DataType dtype);
Tensor where(const Tensor& condition, const Tensor& x, const Tensor& y, DataType dtype);

enum class Fold : uint8_t { kSum, kProduct, kMean, kMax, kMin, kLogSumExp };
// Bit a of `axes` is set if axis a is reduced.
Tensor reduce(Fold fold, const Tensor& x, uint64_t axes, bool keepdims, DataType dtype);
Tensor variance(const Tensor& x, uint64_t axes, bool keepdims, double divisor, DataType dtype);
void search(Tensor& positions, const Tensor& x, int axis, bool largest);
void cumsum(Tensor& out, const Tensor& x, int axis);
// Fills `positions` with as many as it has room for.
void sort_positions(Tensor& positions, const Tensor& x, int axis, bool descending);

// These take tensors of shape (outer, axis, inner).
void take(Tensor& out, const Tensor& x, const Tensor& indices);
void put(Tensor& out, const Tensor& indices, const Tensor& values);
Tensor masked_select(const Tensor& x, const Tensor& mask);
std::vector<Tensor> nonzero(const Tensor& x);

Tensor matmul(const Tensor& a, const Tensor& b, const Shape& shape, DataType dtype);
// All are dense and float64; `bias` may be undefined.
void conv2d(Tensor& out, const Convolution& geometry, const Tensor& x, const Tensor& weight,
            const Tensor& bias);
void softmax(Tensor& out, const Tensor& x, int axis, bool logarithm);
Tensor softmax_grad(const Tensor& y, const Tensor& out_grad, int axis, bool logarithm);
// These take matrices, and normalise their rows. `bias` may be undefined.
void normalise(Tensor& out, const Tensor& x, const Tensor& weight, const Tensor& bias,
               double epsilon, bool centred);
void norm_grad(Tensor& x_grad, Tensor& weight_terms, const Tensor& x, const Tensor& out_grad,
               const Tensor& weight, double epsilon, bool centred);

}  // namespace opwright::ops::reference
