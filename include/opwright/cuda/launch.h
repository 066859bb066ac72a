// Launches a kernel on the stream of the call in progress.
//
//   template <typename T>
//   __global__ void Twice(const T* x, T* out, int64_t count) {
//     for (const int64_t i : ow::cuda::indices(count)) out[i] = 2 * x[i];
//   }
//   ow::cuda::launch(Twice<float>, ow::cuda::Grid::over(count), x, out, count);
#pragma once

#include <cuda_runtime.h>
#include <opwright/context.h>
#include <opwright/error.h>
#include <opwright/gpu_abi.h>

namespace opwright::cuda {

inline cudaStream_t stream() { return static_cast<cudaStream_t>(current_stream()); }

// Throws unless a call of the CUDA runtime succeeded.
inline void check(cudaError_t status, const char* file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
  if (status == cudaSuccess) return;
  opwright::detail::fail(OW_ERROR_RUNTIME, file, line, "CUDA error ", static_cast<int>(status),
                         ": ", cudaGetErrorString(status));
}

struct Grid {
  // A thread for each index, as far as a grid reaches. indices() covers the rest.
  static Grid over(int64_t count, int threads = OW_GPU_THREADS) {
    const int64_t blocks = count <= 0 ? 0 : (count - 1) / threads + 1;
    return {dim3(static_cast<unsigned>(blocks < INT32_MAX ? blocks : INT32_MAX)), dim3(threads)};
  }

  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

// Does nothing if the grid has no blocks. The op raises if the launch is refused.
template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
  if (grid.blocks.x == 0 || grid.blocks.y == 0 || grid.blocks.z == 0) return;
  if (grid.shared_bytes > 48 * 1024) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(grid.shared_bytes)));
  }
  kernel<<<grid.blocks, grid.threads, grid.shared_bytes, stream()>>>(arguments...);
}

class Indices {
 public:
  __device__ Indices(int64_t first, int64_t step, int64_t count)
      : index_(first), step_(step), count_(count) {}

  __device__ Indices begin() const { return *this; }
  __device__ int64_t end() const { return count_; }
  __device__ bool operator!=(int64_t count) const { return index_ < count; }
  __device__ int64_t operator*() const { return index_; }
  __device__ void operator++() { index_ += step_; }

 private:
  int64_t index_;
  int64_t step_;
  int64_t count_;
};

// This thread's share of [0, count), in a grid of one dimension and any size.
__device__ inline Indices indices(int64_t count) {
  return {static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x,
          static_cast<int64_t>(gridDim.x) * blockDim.x, count};
}

}  // namespace opwright::cuda
