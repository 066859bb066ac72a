// Planted faults. Each op should copy or sum its float32 input.
#include <opwright/cuda.h>

#include <cassert>

namespace ow = opwright;
using ow::Tensor;

#define OP(name, shape, ...)                                         \
  static Tensor name##_op(const Tensor& input) {                     \
    const int n = static_cast<int>(input.numel());                   \
    Tensor result = ow::zeros(shape, input.dtype(), input.place());  \
    [[maybe_unused]] const float* const x = input.data<float>();     \
    [[maybe_unused]] const cudaStream_t stream = ow::cuda::stream(); \
    [[maybe_unused]] const int blocks = (n + 63) / 64;               \
    float* const out = result.data<float>();                         \
    if (n != 0) __VA_ARGS__;                                         \
    return result;                                                   \
  }                                                                  \
  OW_BUILD_OP(name).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(name##_op))

// These should copy.
#define COPY(name, ...) OP(name, input.dims(), __VA_ARGS__)
#define COPY_KERNEL(name, ...)                                       \
  __global__ void name##_kernel(const float* x, float* out, int n) { \
    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;      \
    __VA_ARGS__;                                                     \
  }                                                                  \
  COPY(name, name##_kernel<<<blocks, 64, 256, stream>>>(x, out, n))

COPY_KERNEL(right_copy, if (i < n) out[i] = x[i]);
COPY_KERNEL(no_bounds_check, out[i] = i < n ? x[i] : 0);
COPY_KERNEL(reads_one_more, if (i < n) out[i] = x[i + 1] != 12345 ? x[i] : 0);
COPY_KERNEL(static_shared_overrun, __shared__ float tile[63]; tile[t] = i < n ? x[i] : 0;
            __syncthreads(); if (i < n) out[i] = tile[t]);
COPY_KERNEL(dynamic_shared_overrun, extern __shared__ float tile[]; tile[t + 1] = i < n ? x[i] : 0;
            __syncthreads(); if (i < n) out[i] = tile[t + 1]);
COPY_KERNEL(misaligned_vector, if (i < n) out[i] = i % 4 == 0 && i + 4 <= n
                                                       ? reinterpret_cast<const float4*>(x + i)->x
                                                       : x[i]);
COPY_KERNEL(barrier_in_a_branch, if (t < 16) __syncthreads(); if (i < n) out[i] = x[i]);
__device__ void Wait() { __syncthreads(); }
COPY_KERNEL(two_barriers, if (i < n) out[i] = x[i]; t % 2 == 0 ? Wait() : __syncthreads());
COPY_KERNEL(lane_never_comes, if (i < n) out[i] = x[i]; if (t < 8) __syncwarp(); __syncthreads());
COPY_KERNEL(shuffle_too_wide, const float v = __shfl_sync(~0U, i < n ? x[i] : 0, t, 64);
            if (i < n) out[i] = v);
COPY_KERNEL(fails_an_assertion, assert(i != 3); if (i < n) out[i] = x[i]);
COPY_KERNEL(divides_by_zero, if (i < n) out[i] = x[i] + (n % i == -5));
COPY_KERNEL(casts_out_of_range, if (i < n) out[i] = x[i] + (static_cast<int>(x[i] * 1e30F) == 7));

COPY_KERNEL(memcpy_overrun, if (i == 0) memcpy(out, x, 4 * n + 4));
__device__ int NoResult(int t) {
  if (t < 0) return 0;
}
COPY_KERNEL(falls_off_the_end, if (i < n) out[i] = x[i] + NoResult(t));
COPY(wrong_kind_of_copy,
     cudaMemcpyAsync(out, std::vector<float>(n).data(), 4 * n, cudaMemcpyDeviceToDevice, stream));

// Right only if earlier threads run first.
COPY_KERNEL(no_barrier_for_later_threads, __shared__ float first; if (t == 0) first = 1;
            if (i < n) out[i] = x[i] * first);
COPY_KERNEL(no_barrier_for_earlier_threads, __shared__ float last; if (t == 63) last = 1;
            if (i < n) out[i] = x[i] * last);

COPY(grid_too_small, right_copy_kernel<<<max(n / 64, 1), 64, 0, stream>>>(x, out, n));
COPY(too_many_threads, right_copy_kernel<<<blocks, 2048, 0, stream>>>(x, out, n));
COPY(too_much_shared, right_copy_kernel<<<blocks, 64, 50000, stream>>>(x, out, n));
COPY(grid_too_tall, right_copy_kernel<<<dim3(blocks, 70000), 64, 0, stream>>>(x, out, n));
COPY(copies_too_much, cudaMemcpyAsync(out, x, 4 * n + 4, cudaMemcpyDeviceToDevice, stream));
COPY(passes_host_memory,
     right_copy_kernel<<<blocks, 64, 0, stream>>>(std::vector<float>(n).data(), out, n));
COPY(host_reads_device, out[0] = x[0]);

__global__ void __launch_bounds__(32) Bounded(float* /*out*/) {}
COPY(past_launch_bounds, Bounded<<<1, 64, 0, stream>>>(out));

// These should sum.
enum Flaw { kNone, kNoLoopBarrier, kUninitializedShared, kNarrowShuffle, kNoAtomic };

template <Flaw Planted>
__global__ void Sum(const float* x, float* out, int n) {
  __shared__ double tile[64], total;
  const int t = threadIdx.x;
  double sum = 0;
  if (t == 0 && Planted != kUninitializedShared) total = 0;
  for (int first = 0; first < n; first += 64) {
    tile[t] = first + t < n ? x[first + t] : 0;
    __syncthreads();
    sum += tile[63 - t];
    if (Planted != kNoLoopBarrier) __syncthreads();
  }
  for (int step = 16; step > 0 && Planted != kNoAtomic; step /= 2)
    sum += __shfl_down_sync(~0U, sum, step, Planted == kNarrowShuffle ? 16 : 32);
  if (Planted == kNoAtomic) total += sum;
  if (Planted != kNoAtomic && t % 32 == 0) atomicAdd(&total, sum);
  __syncthreads();
  if (t == 0) *out = static_cast<float>(total);
}

#define SUM(name, flaw) OP(name, ow::Shape(), Sum<flaw><<<1, 64, 0, stream>>>(x, out, n))
SUM(right_sum, kNone);
SUM(no_barrier_in_a_loop, kNoLoopBarrier);
SUM(uninitialized_shared, kUninitializedShared);
SUM(shuffle_too_narrow, kNarrowShuffle);
SUM(no_atomic, kNoAtomic);

// The first thread of each warp adds that warp's share.
__global__ void SumOfShares(const float* x, float* out, int n) {
  const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  double sum = 0;
  for (int i = warp; i < n; i += 2) sum += x[i];
  if (threadIdx.x % 32 == 0) *out += static_cast<float>(sum);
}
OP(no_atomic_among_warps, ow::Shape(), SumOfShares<<<1, 64, 0, stream>>>(x, out, n));
OP(no_atomic_among_blocks, ow::Shape(), SumOfShares<<<2, 32, 0, stream>>>(x, out, n));
