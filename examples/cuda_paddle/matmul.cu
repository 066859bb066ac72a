// A matrix product in tiles of shared memory.
#include "paddle/extension.h"

constexpr int kTile = 16;

template <typename T>
__global__ void TiledMatmul(const T* a, const T* b, T* out, int rows, int inner, int columns) {
  __shared__ T left[kTile][kTile], right[kTile][kTile];
  const int row = blockIdx.y * kTile + threadIdx.y;
  const int column = blockIdx.x * kTile + threadIdx.x;
  T total = 0;
  for (int first = 0; first < inner; first += kTile) {
    const int across = first + threadIdx.x;
    const int down = first + threadIdx.y;
    left[threadIdx.y][threadIdx.x] =
        row < rows && across < inner ? a[int64_t{row} * inner + across] : 0;
    right[threadIdx.y][threadIdx.x] =
        down < inner && column < columns ? b[int64_t{down} * columns + column] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) total += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  if (row < rows && column < columns) out[int64_t{row} * columns + column] = total;
}

std::vector<paddle::Tensor> Matmul(const paddle::Tensor& a, const paddle::Tensor& b) {
  PD_CHECK(a.is_gpu(), "a must be on a GPU");
  PD_CHECK(a.dims().size() == 2 && b.dims().size() == 2 && a.shape()[1] == b.shape()[0],
           "the shapes do not fit a matrix product");
  const int rows = a.shape()[0], inner = a.shape()[1], columns = b.shape()[1];
  paddle::Tensor out = paddle::empty({rows, columns}, a.dtype(), a.place());
  const dim3 grid(ceil(columns / float{kTile}), ceil(rows / float{kTile}));
  PD_DISPATCH_FLOATING_TYPES(a.dtype(), "tiled_matmul", ([&] {
                               if (out.numel() == 0) return;
                               TiledMatmul<<<grid, dim3(kTile, kTile), 0, a.stream()>>>(
                                   a.data<data_t>(), b.data<data_t>(), out.data<data_t>(), rows,
                                   inner, columns);
                             }));
  return {out};
}

PD_BUILD_OP(tiled_matmul).Inputs({"A", "B"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Matmul));
