// Two ops on each row of a matrix: its sum, by shuffles, and its running sums, in shared memory.
#include "paddle/extension.h"

constexpr int kThreads = 128;

template <typename T>
__global__ void RowSum(const T* x, T* out, int64_t rows, int64_t width) {
  const int64_t row = int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  T total = 0;
  for (int64_t i = threadIdx.x; i < width; i += warpSize) total += x[row * width + i];
  for (int step = warpSize / 2; step > 0; step /= 2)
    total += __shfl_down_sync(0xffffffff, total, step);
  if (threadIdx.x == 0) out[row] = total;
}

// Each step doubles how many elements a thread's sum covers.
template <typename T>
__global__ void RowScan(const T* x, T* out, int64_t width) {
  extern __shared__ __align__(8) unsigned char memory[];
  T* const sums = reinterpret_cast<T*>(memory);
  const int64_t start = blockIdx.x * width;
  T carried = 0;
  for (int64_t first = 0; first < width; first += blockDim.x) {
    const int64_t i = first + threadIdx.x;
    T sum = i < width ? x[start + i] : 0;
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
      sums[threadIdx.x] = sum;
      __syncthreads();
      if (threadIdx.x >= step) sum += sums[threadIdx.x - step];
      __syncthreads();
    }
    if (i < width) out[start + i] = carried + sum;
    sums[threadIdx.x] = sum;
    __syncthreads();
    carried += sums[blockDim.x - 1];
    __syncthreads();
  }
}

static void CheckMatrix(const paddle::Tensor& x) {
  PD_CHECK(x.is_gpu() && x.dims().size() == 2, "x must be a matrix on a GPU");
}

std::vector<paddle::Tensor> Sum(const paddle::Tensor& x) {
  CheckMatrix(x);
  const int64_t rows = x.shape()[0];
  paddle::Tensor out = paddle::empty({rows}, x.dtype(), x.place());
  const dim3 block(32, kThreads / 32);
  PD_DISPATCH_FLOATING_TYPES(x.dtype(), "row_sum", ([&] {
                               if (rows == 0) return;
                               RowSum<data_t>
                                   <<<(rows + block.y - 1) / block.y, block, 0, x.stream()>>>(
                                       x.data<data_t>(), out.data<data_t>(), rows, x.shape()[1]);
                             }));
  return {out};
}

std::vector<paddle::Tensor> Scan(const paddle::Tensor& x) {
  CheckMatrix(x);
  paddle::Tensor out = paddle::empty_like(x);
  PD_DISPATCH_FLOATING_TYPES(
      x.dtype(), "row_scan", ([&] {
        if (x.numel() == 0) return;
        RowScan<data_t><<<x.shape()[0], kThreads, kThreads * sizeof(data_t), x.stream()>>>(
            x.data<data_t>(), out.data<data_t>(), x.shape()[1]);
      }));
  return {out};
}

std::vector<std::vector<int64_t>> SumShape(const std::vector<int64_t>& x) { return {{x[0]}}; }

PD_BUILD_OP(row_sum)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(PD_KERNEL(Sum))
    .SetInferShapeFn(PD_INFER_SHAPE(SumShape));
PD_BUILD_OP(row_scan).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Scan));
