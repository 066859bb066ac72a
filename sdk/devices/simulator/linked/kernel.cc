// Launches, and what a running thread asks of the simulator.
#include <simulator/device/atomics.h>
#include <simulator/device/kernel.h>
#include <unwind.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "status.h"

__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread dim3 blockDim;
__thread dim3 gridDim;

namespace opwright::simulator {
namespace {

thread_local const Launch* pending = nullptr;

struct OptIns {
  std::mutex mutex;
  std::map<const void*, size_t> shared_bytes;
};

OptIns& opt_ins() {
  static OptIns all;
  return all;
}

size_t allowed_shared_bytes(void* inside_kernel) {
  const std::scoped_lock lock(opt_ins().mutex);
  const auto found = opt_ins().shared_bytes.find(_Unwind_FindEnclosingFunction(inside_kernel));
  return found != opt_ins().shared_bytes.end() ? found->second : size_t{OW_SIM_SHARED_BYTES};
}

template <typename Bits>
bool swap_as(void* address, uint64_t& expected, uint64_t desired) {
  auto found = static_cast<Bits>(expected);
  const bool swapped =
      __atomic_compare_exchange_n(static_cast<Bits*>(address), &found, static_cast<Bits>(desired),
                                  false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  expected = found;
  return swapped;
}

const OwSimulator& table() { return *attached(); }

}  // namespace

Launch::Launch(dim3 blocks, dim3 threads, size_t shared, cudaStream_t on)
    : grid(blocks), block(threads), shared_bytes(shared), stream(on), outer(pending) {
  pending = this;
}

Launch::~Launch() { pending = outer; }

void launch(const char* name, unsigned most_threads, void (*run_thread)(const void*),
            const void* parameters, size_t parameter_bytes) {
  if (pending == nullptr) {
    record(cudaErrorInvalidConfiguration, "a kernel was called without <<<...>>>");
    return;
  }
  const auto& [grid, block, shared_bytes, stream, outer] = *pending;
  const OwSimLaunch description{
      sizeof(OwSimLaunch),
      {grid.x, grid.y, grid.z},
      {block.x, block.y, block.z},
      most_threads,
      shared_bytes,
      shared_bytes != 0 ? allowed_shared_bytes(__builtin_return_address(0))
                        : size_t{OW_SIM_SHARED_BYTES},
      stream,
      name,
      run_thread,
      parameters,
      parameter_bytes,
      [] { return OwSimIndices{{&threadIdx.x, &blockIdx.x, &blockDim.x, &gridDim.x}}; }};
  forward(&OwSimulator::launch, &description);
}

bool is_in_kernel() { return attached() != nullptr && table().is_in_kernel() != 0; }
void reach_end() { table().reach_end(); }
void* shared(const char* name, size_t bytes) { return table().shared(name, bytes); }
void* dynamic_shared() { return table().shared(nullptr, 0); }
int barrier(int vote, const char* file, int line) { return table().barrier(vote, file, line); }
uint64_t warp(OwSimWarpOp op, unsigned mask, uint64_t value, int source) {
  return table().warp(op, mask, value, source);
}

void fault(const char* what, const char* file, int line) {
  if (attached() != nullptr) table().fault(OW_ERROR_GPU, what, file, line);
  std::fprintf(stderr, "%s:%d: host code %s\n", file != nullptr ? file : "", line, what);
  std::abort();
}

uint64_t begin_atomic(const void* address, int bytes) {
  if (reinterpret_cast<uintptr_t>(address) % bytes != 0)
    table().fault(OW_ERROR_GPU_MISALIGNED, "uses an atomic on a misaligned address", nullptr, 0);
  table().access(address, bytes, OW_SIM_WRITE | OW_SIM_ATOMIC);
  uint64_t found = 0;
  swap_if(const_cast<void*>(address), bytes, found, 0);
  return found;
}

bool swap_if(void* address, int bytes, uint64_t& expected, uint64_t desired) {
  return (bytes == 2   ? swap_as<uint16_t>
          : bytes == 4 ? swap_as<uint32_t>
                       : swap_as<uint64_t>)(address, expected, desired);
}

}  // namespace opwright::simulator

long long clock64() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  using namespace opwright::simulator;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  if (value < 0 || value > OW_SIM_SHARED_BYTES_OPTED_IN)
    return record(cudaErrorInvalidValue, "a block can opt in to at most 163 KB of shared memory");
  const std::scoped_lock lock(opt_ins().mutex);
  opt_ins().shared_bytes[kernel] = value;
  return cudaSuccess;
}

// A kernel's assert() fails its op, as on a GPU, and does not end the process.
extern "C" __attribute__((visibility("hidden"))) void __assert_fail(
    const char* assertion, const char* file, unsigned line, const char* /*function*/) noexcept {
  char text[256];
  std::snprintf(text, sizeof text, "fails the assertion `%s`", assertion);
  opwright::simulator::fault(text, file, static_cast<int>(line));
}
