// The kernels of relu.cc's ops for a GPU.
#include <opwright/cuda.h>

namespace ow = opwright;

template <typename T>
__global__ void GateKernel(const T* x, const T* values, T* out, int64_t count) {
  for (const int64_t i : ow::cuda::indices(count)) out[i] = x[i] <= 0 ? T(0) : values[i];
}

static ow::Tensor Gate(const ow::Tensor& x, const ow::Tensor& values) {
  ow::Tensor out = ow::empty_like(x);
  OW_DISPATCH_ALL_FLOATING_TYPES(x.dtype(), "relu", [&] {
    ow::cuda::launch(GateKernel<data_t>, ow::cuda::Grid::over(x.numel()), x.data<data_t>(),
                     values.data<data_t>(), out.data<data_t>(), x.numel());
  });
  return out;
}

static ow::Tensor Relu(const ow::Tensor& x) { return Gate(x, x); }

OW_EXTEND_OP(custom_relu).SetKernelFn(OW_KERNEL(Relu), "cuda");
OW_EXTEND_GRAD_OP(custom_relu).SetKernelFn(OW_KERNEL(Gate), "cuda");
