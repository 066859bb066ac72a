#include <opwright/extension.h>
namespace ow = opwright;

ow::Tensor Relu(const ow::Tensor& x) {
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_FLOATING_TYPES(x.dtype(), "relu", [&] {
    const data_t* in = x.data<data_t>();
    data_t* y = out.data<data_t>();
    ow::parallel_for(x.numel(), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) y[i] = in[i] < 0 ? 0 : in[i];
    });
  });
  return out;
}

OW_BUILD_OP(custom_relu).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Relu));
