// What the builder rewrites kernels, launches and shared memory into, and a block's barriers.
#pragma once

#include <simulator/abi.h>
#include <simulator/host/runtime_api.h>
#include <simulator/host/vector_types.h>

#pragma GCC visibility push(hidden)

extern __thread uint3 threadIdx;
extern __thread uint3 blockIdx;
extern __thread dim3 blockDim;
extern __thread dim3 gridDim;
constexpr int warpSize = OW_SIM_WARP;

namespace opwright::simulator {

// Configures the next kernel that this thread calls.
struct Launch {
  Launch(dim3 blocks, dim3 threads, size_t shared = 0, cudaStream_t on = nullptr);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
  const Launch* outer;
};

// Must be called by the kernel itself, whose address it takes from the stack.
void launch(const char* name, unsigned most_threads, void (*run_thread)(const void*),
            const void* parameters, size_t parameter_bytes);

constexpr unsigned most_threads(unsigned bound = 0, unsigned /*blocks*/ = 0,
                                unsigned /*clusters*/ = 0) {
  return bound;
}

template <typename Body>
__attribute__((always_inline)) inline void run_grid(const char* name, unsigned bound,
                                                    const Body& body) {
  const auto run_thread = [](const void* parameters) {
    Body own = *static_cast<const Body*>(parameters);
    own();
  };
  launch(name, bound, run_thread, &body, sizeof body);
}

bool is_in_kernel();
void reach_end();
void* shared(const char* name, size_t bytes);
void* dynamic_shared();
int barrier(int vote, const char* file, int line);
uint64_t warp(OwSimWarpOp op, unsigned mask, uint64_t value, int source);
[[noreturn]] void fault(const char* what, const char* file = nullptr, int line = 0);

void inline_ptx()
    __attribute__((error("the simulator does not have inline PTX; check this op on a GPU")));

}  // namespace opwright::simulator

#define OW_SITE const char *file = __builtin_FILE(), int line = __builtin_LINE()

inline void __syncthreads(OW_SITE) { opwright::simulator::barrier(0, file, line); }
inline int __syncthreads_count(int vote, OW_SITE) {
  return opwright::simulator::barrier(vote, file, line);
}
inline int __syncthreads_or(int vote, OW_SITE) {
  return __syncthreads_count(vote, file, line) != 0;
}
inline int __syncthreads_and(int vote, OW_SITE) {
  return __syncthreads_count(!vote, file, line) == 0;
}
[[noreturn]] inline void __trap(OW_SITE) {
  opwright::simulator::fault("calls __trap()", file, line);
}
#undef OW_SITE

// What device code's memcpy and memset become. GCC would leave those unwatched.
extern "C" void* __tsan_memcpy(void* to, const void* from, size_t bytes);
extern "C" void* __tsan_memset(void* to, int byte, size_t bytes);

#ifndef __clang__
inline void __builtin_assume(bool /*holds*/) {}
#endif

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned /*nanoseconds*/) {}
long long clock64();

#pragma GCC visibility pop
