// relu and its gradient on the CPU. relu.cu adds their kernels for a GPU.
#include <opwright/extension.h>

namespace ow = opwright;

// `values` where x is above 0, or is NaN.
static ow::Tensor Gate(const ow::Tensor& x, const ow::Tensor& values) {
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_ALL_FLOATING_TYPES(x.dtype(), "relu", [&] {
    const data_t* gates = x.data<data_t>();
    const data_t* in = values.data<data_t>();
    data_t* y = out.data<data_t>();
    ow::parallel_for(x.numel(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) y[i] = gates[i] <= 0 ? data_t(0) : in[i];
    });
  });
  return out;
}

static ow::Tensor Relu(const ow::Tensor& x) { return Gate(x, x); }

OW_BUILD_OP(custom_relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Relu));
OW_BUILD_GRAD_OP(custom_relu)
    .Inputs({"X", ow::Grad("Out")})
    .Outputs({ow::Grad("X")})
    .SetKernelFn(OW_KERNEL(Gate));
