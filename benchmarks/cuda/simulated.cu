// The kernels of ../simulator.py, which has them for Numba too.
#include <opwright/cuda.h>

namespace ow = opwright;

constexpr int kThreads = 128;

__global__ void Axpy(const float* x, const float* y, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = 2 * x[i] + y[i];
}

__global__ void BlockSums(const float* x, const float* y, float* out, int count) {
  __shared__ float parts[kThreads];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  parts[threadIdx.x] = i < count ? x[i] * y[i] : 0;
  __syncthreads();
  for (int step = kThreads / 2; step > 0; step /= 2) {
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = parts[0];
}

template <bool Sums>
static ow::Tensor Run(const ow::Tensor& x, const ow::Tensor& y) {
  const int count = x.numel();
  const unsigned blocks = (count + kThreads - 1) / kThreads;
  ow::Tensor out = ow::empty({Sums ? blocks : x.numel()}, x.dtype(), x.place());
  ow::cuda::launch(Sums ? BlockSums : Axpy, {blocks, kThreads}, x.data<float>(), y.data<float>(),
                   out.data<float>(), count);
  return out;
}

OW_BUILD_OP(axpy).Inputs({"X", "Y"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Run<false>));
OW_BUILD_OP(block_sums).Inputs({"X", "Y"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Run<true>));
