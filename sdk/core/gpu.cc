#include "sdk/core/gpu.h"

#include <algorithm>
#include <charconv>

#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

constinit std::array<Gpu*, kBackendNames.size()> gpus{};

Stream stream_on(Backend backend, int index) {
  const Context& context = current_context();
  return context.cuda_backend == backend && Place(context.device) == GPUPlace(index)
             ? context.stream
             : nullptr;
}

void* enter(Gpu& gpu, int index) {
  const size_t count = gpu.devices().size();
  if (index < 0 || static_cast<size_t>(index) >= count) {
    fail(OW_ERROR_VALUE, "there is no ", GPUPlace(index), ", since this process sees ",
         count_of(count, "GPU"), "; see CUDA_VISIBLE_DEVICES");
  }
  return gpu.enter(index);
}

struct Explanation {
  int code;  // the same in the driver and the runtime
  OwErrorKind kind;
  const char* advice;
};

constexpr const char* kLostContext =
    "; this may come from an earlier kernel, and the process cannot use the GPU again";
constexpr const char* kRebuild = "; build it for this GPU with cuda_archs or OPWRIGHT_CUDA_ARCHS";
constexpr const char* kOlderToolkit = "; upgrade the driver, or set CUDA_HOME to an older toolkit";
constexpr const char* kCannotWait = "; an op cannot wait for the GPU while a graph is captured";

constexpr Explanation kExplanations[] = {
    {1, OW_ERROR_GPU_LAUNCH, ""},
    {2, OW_ERROR_MEMORY, ""},
    {9, OW_ERROR_GPU_LAUNCH, "; a grid needs a block, and a block 1 to 1024 threads"},
    {35, OW_ERROR_GPU, kOlderToolkit},
    {98, OW_ERROR_GPU, kRebuild},
    {209, OW_ERROR_GPU, kRebuild},
    {222, OW_ERROR_GPU, kOlderToolkit},
    {700, OW_ERROR_GPU, kLostContext},
    {701, OW_ERROR_GPU_LAUNCH, "; use fewer threads in a block"},
    {710, OW_ERROR_GPU, kLostContext},
    {716, OW_ERROR_GPU_MISALIGNED, kLostContext},
    {719, OW_ERROR_GPU, kLostContext},
    {900, OW_ERROR_GPU, kCannotWait},
    {906, OW_ERROR_GPU_STREAM, "; launch on the caller's stream, which the op is given"}};

}  // namespace

Place parse_device(std::string_view text) {
  if (text == "cpu") return CPUPlace();
  if (text == "cuda") return GPUPlace();
  int index = -1;
  const bool is_read = text.starts_with("cuda:") &&
                       std::from_chars(text.begin() + 5, text.end(), index).ptr == text.end();
  if (is_read && index >= 0) return GPUPlace(index);
  fail(OW_ERROR_VALUE, "there is no device '", text, "'; there are cpu, cuda and cuda:N",
       text.ends_with("simulator") ? ". Choose the simulator with use_backend or OPWRIGHT_BACKEND"
                                   : "");
}

void register_gpu(Backend backend, Gpu& gpu) noexcept { gpus[static_cast<size_t>(backend)] = &gpu; }

Gpu& gpu_of(Backend backend) { return *gpus[static_cast<size_t>(backend)]; }

Backend backend_of(const OwTensor& tensor) {
  return gpu_of(Backend::kCudaSimulator).simulates(tensor.data) ? Backend::kCudaSimulator
                                                                : Backend::kCudaNative;
}

GpuScope::GpuScope(Backend backend, int index)
    : GpuScope(backend, index, stream_on(backend, index)) {}

GpuScope::GpuScope(Backend backend, int index, Stream stream)
    : gpu_(gpu_of(backend)), previous_(enter(gpu_, index)), context_(current_context()) {
  context_.device = GPUPlace(index).device();
  context_.stream = stream;
  context_.cuda_backend = backend;
}

StorageRef allocate_for_gpu(const OwTensor& tensor, size_t bytes) {
  apply_backend_setting();
  const Context& context = current_context();
  if (tensor.device.type == OW_DEVICE_CUDA_PINNED)
    return GpuScope(context.cuda_backend, context.device.index).gpu().allocate_pinned(bytes);
  if (tensor.device.type != OW_DEVICE_CUDA)
    fail(OW_ERROR_VALUE, "cannot allocate on ", Place(tensor.device));
  const GpuScope scope(context.cuda_backend, tensor.device.index);
  return scope.gpu().allocate(tensor.device.index, bytes, scope.stream());
}

void fail_on_gpu(int code, const std::string& text) {
  const auto* found = std::ranges::find(kExplanations, code, &Explanation::code);
  const bool is_known = found != std::end(kExplanations);
  fail(is_known ? found->kind : OW_ERROR_GPU, "CUDA error ", code, ": ", text,
       is_known ? found->advice : "");
}

}  // namespace opwright::sdk
