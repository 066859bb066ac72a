// A libcuda.so.1 with two GPUs whose memory is the host's. It records each call that does work, as
// a line of words. It is compiled against <cuda.h>, and holds sdk/devices/driver.h against that
// too.
#include "sdk/devices/driver.h"

#include <cuda.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <sstream>
#include <utility>
#include <vector>

namespace {

namespace ours = opwright::sdk::driver;

template <typename... Ours, typename... Theirs>
constexpr bool agree(const ours::Function<Ours...>* /*ours*/, CUresult (* /*theirs*/)(Theirs...)) {
  return (
      (sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs>) &&
      ...);
}

#undef cuEventElapsedTime  // Every driver has the first version.
using FirstElapsedTime = decltype(cuEventElapsedTime_v2);
extern "C" FirstElapsedTime cuEventElapsedTime;
#define OW_AGREES(name, symbol, ...) \
  static_assert(agree(&ours::name, decltype(&symbol){}));  // NOLINT
OW_DRIVER_FUNCTIONS(OW_AGREES)

static_assert(ours::kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY &&
              ours::kCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR &&
              ours::kCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR &&
              ours::kHasMemoryPools == CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED &&
              ours::kPoolReleaseThreshold == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD &&
              ours::kStreamNonBlocking == CU_STREAM_NON_BLOCKING &&
              ours::kEventWithoutTiming == CU_EVENT_DISABLE_TIMING &&
              ours::kCaptureRelaxed == CU_STREAM_CAPTURE_MODE_RELAXED &&
              sizeof(ours::PoolProperties) == sizeof(CUmemPoolProps));

// Device d has the context 100 + d, and the pool 200 + d.
thread_local CUcontext current = nullptr;
std::string lines;
CUstream captured = nullptr;
using Graph = std::vector<std::function<void()>>;
Graph* graph = nullptr;

uintptr_t number(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

template <typename Handle>
Handle handle(uintptr_t value) {
  return reinterpret_cast<Handle>(value);  // NOLINT(performance-no-int-to-ptr)
}

int setting(const char* name, int otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

template <typename... Words>
CUresult record(const Words&... words) {
  if (current == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  std::ostringstream line;
  line << "gpu" << number(current) - 100;
  ((line << ' ' << words), ...);
  lines += line.str() + '\n';
  return CUDA_SUCCESS;
}

CUresult submit(const char* name, size_t bytes, CUstream stream, std::function<void()> work) {
  captured != nullptr&& stream == captured ? graph->push_back(std::move(work)) : work();
  return record(name, bytes, "stream", number(stream));
}

template <typename Word>
CUresult fill(CUdeviceptr to, Word word, size_t count, CUstream stream) {
  return submit("fill", count * sizeof word, stream,
                [=] { std::fill_n(handle<Word*>(to), count, word); });
}

CUresult allocate(CUdeviceptr* result, size_t bytes) {
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (bytes > size_t{1} << 30) return CUDA_ERROR_OUT_OF_MEMORY;
  *result = number(std::aligned_alloc(256, (bytes + 255) / 256 * 256));
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

// Gives the record so far, and clears it.
const char* stand_in_take_record() {
  static std::string taken;
  return (taken = std::exchange(lines, "")).c_str();
}
void stand_in_note_launch(void* stream) { record("launch", "stream", number(stream)); }

CUresult cuInit(unsigned /*flags*/) { return static_cast<CUresult>(setting("STAND_IN_INIT", 0)); }
CUresult cuDriverGetVersion(int* version) { return *version = 12080, CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  return *text = "the stand-in refuses", CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int* count) { return *count = 2, CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice* device, int index) { return *device = index, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  return std::strncpy(name, "a stand-in", size), CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const int capability = device == 0 ? 86 : setting("STAND_IN_SECOND_GPU", 90);
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? capability / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
               ? capability % 10
               : setting("STAND_IN_POOLS", 1);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return *context = handle<CUcontext>(100 + device), CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) { return *context = current, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return record("wait", "all"); }

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  *pool = handle<CUmemoryPool>(200 + properties->location.id);
  const bool is_sound = properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                        properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
                        properties->maxSize == 0;
  return is_sound ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemPoolSetAttribute(CUmemoryPool /*pool*/, CUmemPool_attribute /*attribute*/,
                               void* /*value*/) {
  return CUDA_SUCCESS;
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* result, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  if (number(pool) != number(current) + 100) return CUDA_ERROR_INVALID_DEVICE;
  record("allocate", bytes, "stream", number(stream));
  return allocate(result, bytes);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  std::free(handle<void*>(address));
  return record("free", "stream", number(stream));
}
CUresult cuMemAlloc(CUdeviceptr* result, size_t bytes) {
  return record("allocate", bytes), allocate(result, bytes);
}
CUresult cuMemFree(CUdeviceptr address) {
  return std::free(handle<void*>(address)), record("free");
}
CUresult cuMemAllocHost(void** result, size_t bytes) {
  return *result = std::malloc(bytes), record("pin", bytes);
}
CUresult cuMemFreeHost(void* address) { return std::free(address), CUDA_SUCCESS; }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return submit("copy", bytes, stream,
                [=] { std::memcpy(handle<void*>(to), handle<void*>(from), bytes); });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char word, size_t count, CUstream stream) {
  return fill(to, word, count, stream);
}
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short word, size_t count, CUstream stream) {
  return fill(to, word, count, stream);
}
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream stream) {
  return fill(to, word, count, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return *stream = handle<CUstream>(300 + flags), CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream stream) {
  if (captured != nullptr && stream == captured) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return record("wait", "stream", number(stream));
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return record("stream", number(stream), "follows", *reinterpret_cast<uintptr_t*>(event));
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  *status = stream == captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  captured = stream;
  graph = new Graph;
  return CUDA_SUCCESS;
}
CUresult cuStreamEndCapture(CUstream /*stream*/, CUgraph* result) {
  captured = nullptr;
  *result = reinterpret_cast<CUgraph>(graph);
  return CUDA_SUCCESS;
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* result, CUgraph source,
                                     unsigned long long /*flags*/) {
  *result = reinterpret_cast<CUgraphExec>(new Graph(*reinterpret_cast<Graph*>(source)));
  return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec instance, CUstream /*stream*/) {
  for (const auto& work : *reinterpret_cast<Graph*>(instance)) work();
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph source) {
  return delete reinterpret_cast<Graph*>(source), CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec instance) {
  return delete reinterpret_cast<Graph*>(instance), CUDA_SUCCESS;
}

// An event is the number of the stream that it was recorded on.
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return *event = reinterpret_cast<CUevent>(new uintptr_t), CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return *reinterpret_cast<uintptr_t*>(event) = number(stream), CUDA_SUCCESS;
}
CUresult cuEventSynchronize(CUevent /*event*/) { return record("wait", "event"); }
CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
  return *milliseconds = 250, CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent event) {
  return delete reinterpret_cast<uintptr_t*>(event), CUDA_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
