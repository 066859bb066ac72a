#include <opwright/extension.h>

namespace ow = opwright;

// `values` where x is above 0, and `values` times the slope elsewhere.
static ow::Tensor Leak(const ow::Tensor& x, const ow::Tensor& values, double slope) {
  OW_CHECK(x.dims() == values.dims(), "the gradient must have the shape of x");
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_FLOATING_TYPES(x.dtype(), "leaky", [&] {
    const data_t* signs = x.data<data_t>();
    const data_t* in = values.data<data_t>();
    data_t* y = out.data<data_t>();
    const auto factor = static_cast<data_t>(slope);
    ow::parallel_for(x.numel(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) y[i] = signs[i] > 0 ? in[i] : in[i] * factor;
    });
  });
  return out;
}

static ow::Tensor Leaky(const ow::Tensor& x, double slope) { return Leak(x, x, slope); }

OW_BUILD_OP(leaky)
    .Doc("x where it is above 0, and x * negative_slope elsewhere.")
    .Inputs({"X"})
    .Outputs({"Out"})
    .Attrs({"negative_slope: double = 0.01"})
    .SetKernelFn(OW_KERNEL(Leaky));

OW_BUILD_GRAD_OP(leaky)
    .Inputs({"X", ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .Attrs({"negative_slope: double"})
    .SetKernelFn(OW_KERNEL(Leak));
