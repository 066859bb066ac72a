// The CUDA that op files use. Each op takes 64 ints, and gives what its test expects of a GPU.
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
#include <opwright/cuda.h>

#include <cstring>

namespace ow = opwright;
using ow::Tensor;

#define OP(name, ...)                                                    \
  static Tensor name##_op(const Tensor& input) {                         \
    Tensor result = ow::zeros({64}, ow::DataType::INT32, input.place()); \
    [[maybe_unused]] const int* const x = input.data<int>();             \
    [[maybe_unused]] const cudaStream_t stream = ow::cuda::stream();     \
    int* const out = result.data<int>();                                 \
    __VA_ARGS__;                                                         \
    return result;                                                       \
  }                                                                      \
  OW_BUILD_OP(name).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(name##_op))

// A kernel of 64 threads, whose thread t holds v = x[t], and gives the expression.
#define EACH(name, ...)                                   \
  __global__ void name##_kernel(const int* x, int* out) { \
    [[maybe_unused]] const int t = threadIdx.x, v = x[t]; \
    out[t] = __VA_ARGS__;                                 \
  }                                                       \
  OP(name, name##_kernel<<<1, 64, 0, stream>>>(x, out))

constexpr unsigned kAll = 0xffffffff;

namespace nested {
template <typename T, int N = 1>
struct Box {
  static constexpr int kValue = N;
};
template <typename T, int Step>
__global__ void __launch_bounds__(64, 1) Bump(T* __restrict__ out, const T* unused, int more = 0) {
  out[threadIdx.x] += Step + more + (unused == nullptr ? 0 : 1000);
}
static void __global__ Overloaded(int* out) { out[threadIdx.x] += 100; }
static void __global__ Overloaded(int* out, float2 step) { out[threadIdx.x] += step.x; }
}  // namespace nested

#define LAUNCH(kernel, ...) kernel<<<1, 64, 0, stream>>>(__VA_ARGS__)

static void Launches(int* out, cudaStream_t stream) {
  using namespace nested;
  const auto pointer = Bump<int, 2>;
  const decltype(pointer) table[] = {pointer};
  const char* const decoy = R"(k<<<1, 1>>>("))";
  int blocks = decoy[0] == 'k';
  // clang-format off
  if (blocks == 0) return; else ::nested::Bump<int, Box<Box<int>, (3 > 2)>::kValue><<<blocks, 64, 0, stream>>>(out, NULL);
  Bump<int, 1 << 2> << <ceil(0.5), dim3(128 >> 1), 0, stream >> > (out, 0, 8);
  // clang-format on
  pointer<<<1, 64, 0, stream>>>(out, nullptr, 0);
  table[0]<<<1, 64, 0, stream>>>(out, nullptr, 0);
  (*pointer)<<<blocks++, 64, 0, stream>>>(out, nullptr, blocks - 2);
  LAUNCH(Overloaded, out);
  Overloaded<<<1, 64, 0, stream>>>(out, {200, 0});
}
OP(launches, Launches(out, stream));

__global__ void Where(int* out) {
  const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out += block * 8 + thread;  // Each thread has parameters of its own.
  *out = 100 * block + __shfl_sync(0xff, thread, 7 - thread);
}
OP(three_dimensions, const dim3 blockDim(2, 2, 2);
   Where<<<dim3(1, 4, 2), blockDim, 0, stream>>>(out));

extern __shared__ int dynamic_ints[];

template <typename T>
__device__ __forceinline__ T* Scratch() {
  static __shared__ T own[64];
  return own;
}

__global__ void SharedForms(const int* x, int* out) {
  struct Pair {
    int a, b;
  };
  __shared__ volatile int single;
  __align__(16) __shared__ Pair pairs[64], others[2][32];
  extern __shared__ __align__(sizeof(int)) unsigned char bytes[];
  const int t = threadIdx.x;
  if (t == 5) single = x[t];
  [=] { pairs[t] = {x[t], 1}; }();
  others[t / 32][t % 32].a = 2;
  dynamic_ints[t] = 10 * x[t];
  Scratch<int>()[t] = 3;
  Scratch<float>()[t] = 4;
  __syncthreads();
  const int u = 63 - t;
  out[t] = single + pairs[u].a + pairs[u].b + others[1][7].a + reinterpret_cast<int*>(bytes)[u] +
           Scratch<int>()[u] + Scratch<float>()[u] + sizeof pairs;
}
OP(shared_forms, SharedForms<<<2, 64, 256, stream>>>(x, out));

__global__ void Far(const int* x, int* out) {
  dynamic_ints[16000 + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = dynamic_ints[16063 - threadIdx.x];
}
OP(opts_in_to_shared, ow::cuda::launch(Far, {1, 64, 65536}, x, out));

__constant__ int kTable[4] = {1, 2, 3, 4};
__constant__ int uploaded[64];
__device__ int counter;
__global__ void Symbols(int* out) {
  atomicAdd(&counter, 1);
  out[threadIdx.x] = kTable[threadIdx.x % 4] + uploaded[threadIdx.x];
}
static void UseSymbols(const int* x, int* out, cudaStream_t stream) {
  const int zero = 0;
  cudaMemcpyToSymbol(counter, &zero, sizeof zero);
  cudaMemcpyToSymbolAsync(uploaded, x, sizeof uploaded, 0, cudaMemcpyDeviceToDevice, stream);
  Symbols<<<1, 64, 0, stream>>>(out);
  cudaMemcpyFromSymbolAsync(out, counter, sizeof zero, 0, cudaMemcpyDeviceToDevice, stream);
}
OP(symbols, UseSymbols(x, out, stream));

__host__ __device__ __noinline__ int Side() {
#ifdef __CUDA_ARCH__
  return __CUDA_ARCH__ >= 700 ? 1 : 2;
#else
  return 3;
#endif
}
static int HostSide() {
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
  return 10;
#else
  return 20;
#endif
}
__global__ void Sides(int* out, int host) { out[threadIdx.x] = Side() + host; }
OP(branches, Sides<<<1, 64, 0, stream>>>(out, HostSide() + 100 * Side()));

template <int N>
__global__ void CompareInAType(int* out) {
  __shared__ std::conditional_t<N <= 64, short, int> cells[N];
  half count = threadIdx.x;
  ++count;
  std::memcpy(&cells[threadIdx.x], &count, sizeof count);
  out[threadIdx.x] = sizeof cells + __half2int_rn(__short_as_half(cells[threadIdx.x]));
}
static auto Pick() { return CompareInAType<64>; }
// clang-format off
OP(picked, Pick()<<<1, 64, 0, stream>>>(out));
// clang-format on

// The word that holds the last of three shorts reaches past their end.
__global__ void AddToLastShort(short* three) {
  auto* const word = reinterpret_cast<unsigned*>(three + 2);
  for (unsigned old = *word, assumed = ~old; assumed != old;)
    old = atomicCAS(word, assumed = old, (old & 0xffff0000) | ((old + 1) & 0xffff));
}
static void AddInAWord(int* out, cudaStream_t stream) {
  Tensor three = ow::zeros({3}, ow::DataType::INT16, ow::current_place());
  AddToLastShort<<<1, 64, 0, stream>>>(three.data<short>());
  cudaMemcpyAsync(out, three.data<short>() + 2, 2, cudaMemcpyDeviceToDevice, stream);
}
OP(word_of_a_short, AddInAWord(out, stream));

static void RuntimeCalls(const int* x, int* out, cudaStream_t stream) {
  using ow::cuda::check;
  int device, warp, *scratch, *pinned;
  cudaDeviceProp properties;
  cudaStream_t side;
  cudaEvent_t before, after;
  float milliseconds = -1;
  check(cudaGetDevice(&device));
  check(cudaGetDeviceProperties(&properties, device));
  check(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, device));
  check(cudaMalloc(&scratch, 256));
  check(cudaMallocHost(&pinned, 256));
  check(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  check(cudaEventCreate(&before));
  check(cudaEventCreate(&after));
  check(cudaEventRecord(before, stream));
  check(cudaStreamWaitEvent(side, before));
  check(cudaMemsetAsync(scratch, 0, 256, side));
  check(cudaMemcpy2DAsync(scratch, 8, x, 4, 4, 32, cudaMemcpyDeviceToDevice, side));
  check(cudaMemcpyAsync(pinned, scratch, 256, cudaMemcpyDeviceToHost, side));
  check(cudaEventRecord(after, side));
  check(cudaEventSynchronize(after));
  check(cudaEventElapsedTime(&milliseconds, before, after));
  pinned[1] = warp;
  pinned[3] = properties.maxThreadsPerBlock;
  pinned[5] = milliseconds >= 0;
  pinned[7] = cudaSetDevice(999) == cudaErrorInvalidDevice &&
              cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess &&
              cudaGetLastError() == cudaSuccess;
  check(cudaMemcpy(out, pinned, 256, cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  check(cudaFree(scratch));
  check(cudaFreeHost(pinned));
  check(cudaEventDestroy(before));
  check(cudaEventDestroy(after));
  check(cudaStreamDestroy(side));
}
OP(runtime_calls, RuntimeCalls(x, out, stream));

EACH(shuffle_index, __shfl_sync(kAll, v, 19, 16));
EACH(shuffle_up, __shfl_up_sync(kAll, double(v), 3, 8));
EACH(shuffle_down, __shfl_down_sync(kAll, int64_t{v}, 5));
EACH(shuffle_xor, __half2int_rn(__shfl_xor_sync(kAll, __int2half_rn(v), 9)));
EACH(shuffle_halves, __shfl_xor_sync(t % 32 < 16 ? 0xffff : 0xffff0000, v, 1));
EACH(ballot, __ballot_sync(kAll, v > 0));
EACH(votes, __any_sync(kAll, t == 40) + 2 * __all_sync(kAll, t != 40));
EACH(match, __match_any_sync(kAll, v % 3));
EACH(warp_sum, __reduce_add_sync(kAll, v));
EACH(barrier_votes, __syncthreads_count(v > 0) + 100 * __syncthreads_or(t == 3) +
                        1000 * __syncthreads_and(t != 3));
EACH(mixed_extremes, min(unsigned(v), 7) + max(v, 0.5F * 2 > 0) + int(max(float(v), 0.5)) +
                         min(int64_t{v}, int64_t{3}));
EACH(bits,
     __popc(v) + 100 * __clz(v) + 10000 * __ffs(v) + (__brev(v) >> 28) + __mulhi(v << 20, 1 << 20));
EACH(casts, __float2int_rd(v / 4.0F) + 100 * __float2int_ru(v / 4.0F) +
                10000 * __float2int_rn(v / 2.0F) + (__float2int_rz(1e20F) - INT32_MAX) +
                __float2int_rz(CUDART_NAN_F));
EACH(directed, __float_as_int(__fdiv_ru(v, 3)) - __float_as_int(__fdiv_rd(v, 3)));
EACH(maths, rintf(10 * (rsqrtf(t + 1) + __expf(v / 64.0F) + normcdff(v / 8.0F) +
                        erfinvf(v / 128.0F) + cospif(v))));
EACH(halves, __half2float(__hfma(__float2half(v), half(0.5F), half(1))) * 2 +
                 __high2float(__hmul2(__floats2half2_rn(0, v), __float2half2_rn(3))) +
                 float(__float2bfloat16(v * 101.0F) + __nv_bfloat16(1.0F)));
EACH(vectors, __ldg(reinterpret_cast<const int4*>(x) + t / 4).z + make_float2(1, 2).y +
                  alignof(double2) + sizeof(uchar3));

__global__ void LeavesEarly(const int* x, int* out) {
  __shared__ int values[40];
  if (threadIdx.x >= 40) return;
  values[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = values[39 - threadIdx.x];
}
OP(leaves_early, LeavesEarly<<<1, 64, 0, stream>>>(x, out));

// As older files reduce: the last warp relies on its lanes keeping in step.
__global__ void InStep(const int* x, int* out) {
  __shared__ int sums[64];
  const int t = threadIdx.x;
  sums[t] = x[t];
  __syncthreads();
  volatile int* const shared = sums;
  for (int step = 32; step > 0 && t < 32; step /= 2) shared[t] += shared[t + step];
  if (t == 0) out[0] = shared[0];
}
OP(in_step, InStep<<<1, 64, 0, stream>>>(x, out));

__device__ float MaxAtomically(float* address, float value) {
  int old = __float_as_int(*address), assumed;
  do {
    assumed = old;
    old = atomicCAS(reinterpret_cast<int*>(address), assumed,
                    __float_as_int(fmaxf(value, __int_as_float(assumed))));
  } while (assumed != old);
  return __int_as_float(old);
}

__global__ void Atomics(const int* x, int* out) {
  const int v = x[threadIdx.x];
  atomicAdd(out, v);
  atomicSub(out + 1, v);
  atomicMin(out + 2, v);
  atomicMax(out + 3, v);
  atomicOr(out + 4, v & 0xff);
  atomicInc(reinterpret_cast<unsigned*>(out + 5), 9);
  atomicAdd(reinterpret_cast<float*>(out + 6), 0.5F);
  MaxAtomically(reinterpret_cast<float*>(out + 7), v);
  atomicAdd(reinterpret_cast<unsigned long long*>(out + 8), 1ULL << 32);
  atomicAdd(reinterpret_cast<half*>(out + 10), half(1));
  // A lock, which must not starve its holder.
  while (atomicCAS(out + 11, 0, 1) != 0) continue;
  *static_cast<volatile int*>(out + 12) += 1;
  __threadfence();
  atomicExch(out + 11, 0);
}
OP(atomics, Atomics<<<4, 64, 0, stream>>>(x, out));
