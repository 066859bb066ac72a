#include <opwright/extension.h>

#include "relu_kernel.cuh"

static opwright::Tensor Relu(const opwright::Tensor& x) {
  opwright::Tensor out = opwright::empty_like(x);
  OW_DISPATCH_FLOATING_TYPES(x.dtype(), "relu", [&] {
    LaunchRelu(x.data<data_t>(), out.data<data_t>(), x.numel(), opwright::current_stream());
  });
  return out;
}

OW_BUILD_OP(relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Relu));
