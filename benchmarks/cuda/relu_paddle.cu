#include "paddle/extension.h"
#include "relu_kernel.cuh"

static std::vector<paddle::Tensor> Relu(const paddle::Tensor& x) {
  paddle::Tensor out = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(x.dtype(), "relu", [&] {
    LaunchRelu(x.data<data_t>(), out.data<data_t>(), x.numel(), x.stream());
  });
  return {out};
}

PD_BUILD_OP(relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Relu));
