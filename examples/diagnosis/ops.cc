// Two activations, of which one has a subtle fault.
#include <opwright/extension.h>

#include <cmath>

namespace ow = opwright;
using ow::Grad;
using ow::Tensor;

template <typename Formula>
Tensor Map(const Tensor& x, const Tensor& other, Formula formula) {
  Tensor out = ow::empty_like(x);
  OW_DISPATCH_FLOATING_TYPES(x.dtype(), "map", [&] {
    for (int64_t i = 0; i < x.numel(); ++i)
      out.data<data_t>()[i] = formula(x.data<data_t>()[i], other.data<data_t>()[i]);
  });
  return out;
}

// The fault: it takes the sigmoid for 1 too soon.
template <typename T>
T Sigmoid(T x) {
  return x > 2 ? 1 : 1 / (1 + std::exp(-x));
}

Tensor Silu(const Tensor& x) {
  return Map(x, x, [](auto v, auto /*same*/) { return v * Sigmoid(v); });
}
Tensor SiluGrad(const Tensor& x, const Tensor& out_grad) {
  return Map(x, out_grad,
             [](auto v, auto g) { return g * Sigmoid(v) * (1 + v * (1 - Sigmoid(v))); });
}
OW_BUILD_OP(my_silu).Inputs({"X"}).Outputs({"Out"}).Reference("silu").SetKernelFn(OW_KERNEL(Silu));
OW_BUILD_GRAD_OP(my_silu)
    .Inputs({"X", Grad("Out")})
    .Outputs({Grad("X")})
    .SetKernelFn(OW_KERNEL(SiluGrad));

Tensor Tanh(const Tensor& x) {
  return Map(x, x, [](auto v, auto /*same*/) { return std::tanh(v); });
}
Tensor TanhGrad(const Tensor& out, const Tensor& out_grad) {
  return Map(out, out_grad, [](auto y, auto g) { return g * (1 - y * y); });
}
OW_BUILD_OP(my_tanh).Inputs({"X"}).Outputs({"Out"}).Reference("tanh").SetKernelFn(OW_KERNEL(Tanh));
OW_BUILD_GRAD_OP(my_tanh)
    .Inputs({"Out", Grad("Out")})
    .Outputs({Grad("X")})
    .SetKernelFn(OW_KERNEL(TanhGrad));
