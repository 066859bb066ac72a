// Counts each value with atomics: first in a block's shared memory, and then in the result.
#include "paddle/extension.h"

__global__ void Count(const int* values, int64_t size, int* counts, int bins) {
  extern __shared__ int own[];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    if (values[i] >= 0 && values[i] < bins) atomicAdd(&own[values[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) atomicAdd(&counts[bin], own[bin]);
}

std::vector<paddle::Tensor> Histogram(const paddle::Tensor& x, int bins) {
  PD_CHECK(x.is_gpu() && bins > 0 && bins <= 8192, "x must be on a GPU, and bins from 1 to 8192");
  paddle::Tensor counts = paddle::zeros({bins}, paddle::DataType::INT32, x.place());
  const int blocks = min(x.numel() / 1024 + 1, int64_t{256});
  Count<<<blocks, 256, bins * sizeof(int), x.stream()>>>(x.data<int>(), x.numel(),
                                                         counts.data<int>(), bins);
  return {counts};
}

std::vector<std::vector<int64_t>> HistogramShape(const std::vector<int64_t>& /*x*/, int bins) {
  return {{bins}};
}

PD_BUILD_OP(histogram)
    .Inputs({"X"})
    .Outputs({"Counts"})
    .Attrs({"bins: int"})
    .SetKernelFn(PD_KERNEL(Histogram))
    .SetInferShapeFn(PD_INFER_SHAPE(HistogramShape));
