// Devices, memory, streams and events.
#include <dlfcn.h>

#include <chrono>
#include <climits>

#include "status.h"

using opwright::simulator::attached;
using opwright::simulator::forward;
using opwright::simulator::record;

struct CUstream_st {};
struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

namespace {

// Few processors, so that a grid which is sized by them stays quick to run.
constexpr cudaDeviceProp kDevice{"opwright's simulator",
                                 size_t{16} << 30,
                                 size_t{64} << 10,
                                 OW_SIM_SHARED_BYTES,
                                 OW_SIM_SHARED_BYTES_OPTED_IN,
                                 OW_SIM_SHARED_BYTES_OPTED_IN + 1024,
                                 OW_SIM_CAPABILITY / 10,
                                 OW_SIM_CAPABILITY % 10,
                                 OW_SIM_WARP,
                                 65536,
                                 40 << 20,
                                 OW_SIM_BLOCK_THREADS,
                                 {OW_SIM_BLOCK_THREADS, OW_SIM_BLOCK_THREADS, OW_SIM_BLOCK_DEPTH},
                                 {INT_MAX, OW_SIM_GRID_HEIGHT, OW_SIM_GRID_HEIGHT},
                                 4,
                                 2048,
                                 32,
                                 65536};

// -1 if there is no such attribute.
int64_t value_of(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      return kDevice.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ:
      return kDevice.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
      return kDevice.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return kDevice.sharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory:
      return kDevice.totalConstMem;
    case cudaDevAttrWarpSize:
      return kDevice.warpSize;
    case cudaDevAttrMaxRegistersPerBlock:
      return kDevice.regsPerBlock;
    case cudaDevAttrMultiProcessorCount:
      return kDevice.multiProcessorCount;
    case cudaDevAttrL2CacheSize:
      return kDevice.l2CacheSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return kDevice.maxThreadsPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor:
      return kDevice.major;
    case cudaDevAttrComputeCapabilityMinor:
      return kDevice.minor;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
      return kDevice.sharedMemPerMultiprocessor;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return kDevice.sharedMemPerBlockOptin;
    case cudaDevAttrMaxBlocksPerMultiprocessor:
      return kDevice.maxBlocksPerMultiProcessor;
  }
  return -1;
}

template <typename T, typename Value>
cudaError_t give(T* result, Value value) {
  if (result == nullptr) return record(cudaErrorInvalidValue, "a pointer for a result is null");
  *result = static_cast<T>(value);
  return cudaSuccess;
}

// A library's own data may be a __device__ variable.
bool is_only_the_hosts(const void* address) {
  Dl_info library;
  return attached() != nullptr && address != nullptr &&
         attached()->memory_at(address) == OW_SIM_HOST && dladdr(address, &library) == 0;
}

cudaError_t copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream,
                 bool waits) {
  const bool is_within = kind == cudaMemcpyDeviceToDevice;
  if (bytes != 0 && (((is_within || kind == cudaMemcpyHostToDevice) && is_only_the_hosts(to)) ||
                     ((is_within || kind == cudaMemcpyDeviceToHost) && is_only_the_hosts(from))))
    return record(cudaErrorInvalidValue,
                  "a copy's kind names the device, for memory of the host's");
  return forward(&OwSimulator::copy, to, from, bytes, stream, waits);
}

cudaError_t copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                      size_t height, cudaMemcpyKind kind, cudaStream_t stream, bool waits) {
  if (width > to_pitch || width > from_pitch)
    return record(cudaErrorInvalidValue, "a copy's rows are wider than their pitch");
  cudaError_t status = cudaSuccess;
  for (size_t row = 0; row < height && status == cudaSuccess; ++row) {
    status = copy(static_cast<char*>(to) + row * to_pitch,
                  static_cast<const char*>(from) + row * from_pitch, width, kind, stream, waits);
  }
  return status;
}

}  // namespace

cudaError_t opwright::simulator::check_symbol(size_t size, size_t bytes, size_t offset) {
  return record(offset <= size && bytes <= size - offset ? cudaSuccess : cudaErrorInvalidValue,
                "a copy reaches past the end of a __device__ or __constant__ variable");
}

cudaError_t cudaGetDeviceCount(int* count) { return give(count, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaSetDevice(int device) {
  return record(device == 0 ? cudaSuccess : cudaErrorInvalidDevice,
                "the simulator has only device 0");
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return device != 0 ? cudaSetDevice(device) : give(properties, kDevice);
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (value_of(attribute) < 0)
    return record(cudaErrorInvalidValue, "the simulator lacks this attribute");
  return device != 0 ? cudaSetDevice(device) : give(value, value_of(attribute));
}
cudaError_t cudaDeviceSynchronize() { return forward(&OwSimulator::synchronize); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, CUDART_VERSION); }
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/,
                                                          int threads, size_t shared_bytes) {
  if (threads < 1) return record(cudaErrorInvalidValue, "a block needs a thread");
  const auto fewer = [](size_t a, size_t b) { return a < b ? a : b; };
  return give(blocks, fewer(fewer(kDevice.maxBlocksPerMultiProcessor,
                                  kDevice.maxThreadsPerMultiProcessor / threads),
                            kDevice.sharedMemPerMultiprocessor / (shared_bytes + 1024)));
}

cudaError_t cudaMalloc(void** result, size_t bytes) {
  return forward(&OwSimulator::allocate, result, bytes, OW_SIM_DEVICE);
}
cudaError_t cudaMallocAsync(void** result, size_t bytes, cudaStream_t /*stream*/) {
  return cudaMalloc(result, bytes);
}
cudaError_t cudaMallocManaged(void** result, size_t bytes, unsigned /*flags*/) {
  return forward(&OwSimulator::allocate, result, bytes, OW_SIM_MANAGED);
}
cudaError_t cudaMallocHost(void** result, size_t bytes) { return cudaMallocManaged(result, bytes); }
cudaError_t cudaHostAlloc(void** result, size_t bytes, unsigned /*flags*/) {
  return cudaMallocManaged(result, bytes);
}
cudaError_t cudaFree(void* address) {
  return forward(&OwSimulator::release, address, nullptr, true);
}
cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return forward(&OwSimulator::release, address, stream, false);
}
cudaError_t cudaFreeHost(void* address) { return cudaFree(address); }
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  give(free, kDevice.totalGlobalMem);
  return give(total, kDevice.totalGlobalMem);
}
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  const int memory = attached() != nullptr ? attached()->memory_at(address) : OW_SIM_HOST;
  void* const same = const_cast<void*>(address);
  constexpr cudaMemoryType kTypes[] = {cudaMemoryTypeUnregistered, cudaMemoryTypeDevice,
                                       cudaMemoryTypeManaged};
  return give(attributes,
              cudaPointerAttributes{kTypes[memory], 0, memory != OW_SIM_HOST ? same : nullptr,
                                    memory != OW_SIM_DEVICE ? same : nullptr});
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy(to, from, bytes, kind, nullptr, kind != cudaMemcpyDeviceToDevice);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(to, from, bytes, kind, stream, false);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, nullptr, true);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return copy_rows(to, to_pitch, from, from_pitch, width, height, kind, stream, false);
}
cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return cudaMemsetAsync(to, byte, bytes);
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  if (bytes != 0 && is_only_the_hosts(to))
    return record(cudaErrorInvalidValue, "cudaMemset was given memory of the host's");
  return forward(&OwSimulator::fill, to, byte, bytes, stream);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return give(stream, new CUstream_st); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return cudaStreamCreate(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t /*event*/,
                                unsigned /*flags*/) {
  return cudaSuccess;
}
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return give(status, attached() != nullptr ? attached()->is_capturing(stream) : 0);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, new CUevent_st); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return cudaEventCreate(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  return give(event, CUevent_st{std::chrono::steady_clock::now()});
}
cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventQuery(cudaEvent_t /*event*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return give(milliseconds,
              std::chrono::duration<float, std::milli>(end->time - start->time).count());
}
