// Right and wrong ops that declare their references.
#include <opwright/extension.h>
#include <opwright/ops.h>

namespace ow = opwright;
using ow::Grad;
using ow::Tensor;

// It passes the values above 2 as 2.
static Tensor Capped(const Tensor& x) { return ow::clip(x, 0, 2); }
OW_BUILD_OP(capped).Inputs({"X"}).Outputs({"Out"}).Reference("relu").SetKernelFn(OW_KERNEL(Capped));
OW_BUILD_OP(orphan).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Capped));

static void CapInPlace(Tensor& x) { x.copy_(Capped(x)); }
OW_BUILD_OP(capped_in_place)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetInplaceMap({{"X", "Out"}})
    .Reference("relu")
    .SetKernelFn(OW_KERNEL(CapInPlace));

// The grad ops see the output alone, while the built-in's needs the input.
static Tensor Tanh(const Tensor& x) { return ow::tanh(x); }
template <int Percent>
static Tensor TanhGrad(const Tensor& out, const Tensor& out_grad) {
  return ow::multiply(ow::multiply(out_grad, ow::subtract(1, ow::square(out))), Percent / 100.0);
}
OW_BUILD_OP(right_tanh)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Reference("tanh")
    .SetKernelFn(OW_KERNEL(Tanh));
OW_BUILD_GRAD_OP(right_tanh)
    .Inputs({"Out", Grad("Out")})
    .Outputs({Grad("X")})
    .SetKernelFn(OW_KERNEL(TanhGrad<100>));
OW_BUILD_OP(steep_tanh)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Reference("tanh")
    .SetKernelFn(OW_KERNEL(Tanh));
OW_BUILD_GRAD_OP(steep_tanh)
    .Inputs({"Out", Grad("Out")})
    .Outputs({Grad("X")})
    .SetKernelFn(OW_KERNEL(TanhGrad<101>));

static Tensor Leaky(const Tensor& x, float slope) { return ow::leaky_relu(x, slope * 1.001); }
OW_BUILD_OP(leaky)
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"slope: float = 0.5"})
    .SetKernelFn(OW_KERNEL(Leaky));

// Its grad op tests the output for equality, and has the two gradients swapped.
static Tensor Larger(const Tensor& x, const Tensor& y) { return ow::maximum(x, y); }
static std::vector<Tensor> Swapped(const Tensor& x, const Tensor& out, const Tensor& out_grad) {
  const Tensor is_x = ow::equal(x, out);
  return {ow::where(is_x, 0, out_grad), ow::where(is_x, out_grad, 0)};
}
OW_BUILD_OP(larger)
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .Reference("maximum")
    .SetKernelFn(OW_KERNEL(Larger));
OW_BUILD_GRAD_OP(larger)
    .Inputs({"X", "Out", Grad("Out")})
    .Outputs({Grad("X"), Grad("Y")})
    .SetKernelFn(OW_KERNEL(Swapped));
