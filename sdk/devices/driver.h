// The functions of the CUDA driver that we call. The driver is opened at first use, so the runtime
// needs neither it nor its header. The tests' stand-in holds these against <cuda.h>.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace opwright::sdk::driver {

using Handle = void*;
using Address = uint64_t;

inline constexpr int kOutOfMemory = 2;
inline constexpr int kCapabilityMajor = 75;
inline constexpr int kCapabilityMinor = 76;
inline constexpr int kHasMemoryPools = 115;
inline constexpr int kPoolReleaseThreshold = 4;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventWithoutTiming = 2;
inline constexpr int kCaptureRelaxed = 2;

struct PoolProperties {
  int allocation_type = 1;  // pinned
  int handle_types = 0;
  int location_type = 1;  // a device
  int location = 0;
  uint64_t rest[9] = {};
};

// Throws if there is no driver, or it is too old to have this.
void* find(const char* name);
[[noreturn]] void fail_with(int status, const char* name);

template <typename... Parameters>
class Function {
 public:
  constexpr explicit Function(const char* name) : name_(name) {}

  int attempt(Parameters... arguments) const {
    void* address = address_.load(std::memory_order_relaxed);
    if (address == nullptr) address_ = address = find(name_);
    return reinterpret_cast<int (*)(Parameters...)>(address)(arguments...);
  }
  void operator()(Parameters... arguments) const {
    if (const int status = attempt(arguments...); status != 0) fail_with(status, name_);
  }

 private:
  const char* name_;
  mutable std::atomic<void*> address_ = nullptr;
};

// Our name, the driver's, and the parameters.
#define OW_DRIVER_FUNCTIONS(X)                                                    \
  X(init, cuInit, unsigned)                                                       \
  X(version, cuDriverGetVersion, int*)                                            \
  X(error_text, cuGetErrorString, int, const char**)                              \
  X(device_count, cuDeviceGetCount, int*)                                         \
  X(device_at, cuDeviceGet, int*, int)                                            \
  X(device_name, cuDeviceGetName, char*, int, int)                                \
  X(device_attribute, cuDeviceGetAttribute, int*, int, int)                       \
  X(primary_context, cuDevicePrimaryCtxRetain, Handle*, int)                      \
  X(get_context, cuCtxGetCurrent, Handle*)                                        \
  X(set_context, cuCtxSetCurrent, Handle)                                         \
  X(synchronize_context, cuCtxSynchronize)                                        \
  X(create_pool, cuMemPoolCreate, Handle*, const PoolProperties*)                 \
  X(set_pool_attribute, cuMemPoolSetAttribute, Handle, int, void*)                \
  X(allocate_in_order, cuMemAllocFromPoolAsync, Address*, size_t, Handle, Handle) \
  X(free_in_order, cuMemFreeAsync, Address, Handle)                               \
  X(allocate, cuMemAlloc_v2, Address*, size_t)                                    \
  X(free, cuMemFree_v2, Address)                                                  \
  X(allocate_pinned, cuMemAllocHost_v2, void**, size_t)                           \
  X(free_pinned, cuMemFreeHost, void*)                                            \
  X(copy, cuMemcpyAsync, Address, Address, size_t, Handle)                        \
  X(fill8, cuMemsetD8Async, Address, uint8_t, size_t, Handle)                     \
  X(fill16, cuMemsetD16Async, Address, uint16_t, size_t, Handle)                  \
  X(fill32, cuMemsetD32Async, Address, uint32_t, size_t, Handle)                  \
  X(create_stream, cuStreamCreate, Handle*, unsigned)                             \
  X(synchronize_stream, cuStreamSynchronize, Handle)                              \
  X(wait_for_event, cuStreamWaitEvent, Handle, Handle, unsigned)                  \
  X(is_capturing, cuStreamIsCapturing, Handle, int*)                              \
  X(begin_capture, cuStreamBeginCapture_v2, Handle, int)                          \
  X(end_capture, cuStreamEndCapture, Handle, Handle*)                             \
  X(instantiate_graph, cuGraphInstantiateWithFlags, Handle*, Handle, uint64_t)    \
  X(launch_graph, cuGraphLaunch, Handle, Handle)                                  \
  X(destroy_graph, cuGraphDestroy, Handle)                                        \
  X(destroy_graph_instance, cuGraphExecDestroy, Handle)                           \
  X(create_event, cuEventCreate, Handle*, unsigned)                               \
  X(record_event, cuEventRecord, Handle, Handle)                                  \
  X(synchronize_event, cuEventSynchronize, Handle)                                \
  X(time_between, cuEventElapsedTime, float*, Handle, Handle)                     \
  X(destroy_event, cuEventDestroy_v2, Handle)

#define OW_DECLARE(name, symbol, ...) inline constinit Function<__VA_ARGS__> name{#symbol};
OW_DRIVER_FUNCTIONS(OW_DECLARE)
#undef OW_DECLARE

}  // namespace opwright::sdk::driver
