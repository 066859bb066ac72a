// Ops that know nothing of GPUs, in a library that has CUDA code.
#include <opwright/extension.h>

namespace ow = opwright;

static ow::Tensor Reversed(const ow::Tensor& x) {
  ow::Tensor out = ow::empty_like(x);
  for (int64_t i = 0; i < x.numel(); ++i) out.data<float>()[i] = x.data<float>()[x.numel() - 1 - i];
  return out;
}

static ow::Tensor Bump(ow::Tensor& x) {
  for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i] += 1;
  return ow::full({}, x.numel(), ow::DataType::INT64);
}

OW_BUILD_OP(reversed).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Reversed));
OW_BUILD_OP(bump_on_cpu)
    .Inputs({"X"})
    .Outputs({"Out", "Count"})
    .SetInplaceMap({{"X", "Out"}})
    .SetKernelFn(OW_KERNEL(Bump));
OW_BUILD_OP(peek).Inputs({"X"}).Outputs({"Out"}).AnyDevice().SetKernelFn(OW_KERNEL(Reversed));
