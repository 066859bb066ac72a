// The cuda device, as the runtime and the checker see it. sdk/devices has its backends.
#pragma once

#include <opwright/tensor.h>

#include <functional>
#include <string>

#include "sdk/core/context.h"

namespace opwright::sdk {

// A cudaStream_t. Null is the default stream.
using Stream = void*;

// All but the first four functions act on the device that a GpuScope has entered.
class Gpu {
 public:
  struct Description {
    std::string name;
    int capability;  // 80 for 8.0
  };

  // Throws, with the cause, if there is none.
  virtual const std::vector<Description>& devices() = 0;
  // Gives what leave() takes to restore this thread's device.
  virtual void* enter(int index) = 0;
  virtual void leave(void* previous) noexcept = 0;
  // Whether the memory is this backend's, and no real GPU's.
  virtual bool simulates(const void* /*address*/) { return false; }

  // Aligned to 256 bytes, and freed in the order of `stream`, which must outlive it.
  virtual StorageRef allocate(int index, size_t bytes, Stream stream) = 0;
  virtual StorageRef allocate_pinned(size_t bytes) = 0;

  // These only queue work. Either end of a copy may be the host's.
  virtual void copy(void* to, const void* from, size_t bytes, Stream stream) = 0;
  // `word_bytes` is 1, 2 or 4.
  virtual void fill(void* to, uint32_t word, int word_bytes, size_t count, Stream stream) = 0;
  // Makes `reader` wait for what `writer` has queued, so that it may go on to use `storage`.
  virtual void hand_over(Storage& storage, Stream writer, Stream reader) = 0;

  virtual void synchronize(Stream stream) = 0;
  virtual bool is_capturing(Stream stream) = 0;
  // It is ordered with the default stream unless it `is_apart`, and lasts as long as the process.
  virtual Stream create_stream(bool is_apart) = 0;
  // Captures what `record` queues as a graph, and gives a function that launches the graph.
  virtual std::function<void()> capture(Stream stream, const std::function<void()>& record) = 0;
  // The seconds between two events around what `work` queues.
  virtual double time(Stream stream, const std::function<void()>& work) = 0;

  // A backend that can see more than the hardware tells has these too. The first throws what it has
  // seen go wrong on this thread, once.
  virtual void raise_faults() {}
  // Kernels may touch no more of the allocation than this, which messages call `label`.
  virtual void narrow(void* /*begin*/, size_t /*bytes*/, const std::string& /*label*/) {}
  // From now on fresh memory holds `pattern`, threads run in the order asked for, and the host
  // cannot touch the device's memory.
  virtual void stress(uint8_t /*pattern*/, bool /*reverses_threads*/) {}

 protected:
  ~Gpu() = default;
};

// From "cpu", "cuda" or "cuda:1". Throws for anything else.
Place parse_device(std::string_view text);

// Each backend sets its own at start-up. It opens nothing until it is used.
void register_gpu(Backend backend, Gpu& gpu) noexcept;
Gpu& gpu_of(Backend backend);
// The backend whose memory holds a tensor that is on a GPU.
Backend backend_of(const OwTensor& tensor);

// Makes a GPU current on this thread, in the driver and in the context, for as long as it lives.
class GpuScope {
 public:
  // The stream is the context's if that is on this device already, and else the default one.
  GpuScope(Backend backend, int index);
  GpuScope(Backend backend, int index, Stream stream);
  explicit GpuScope(const OwTensor& tensor) : GpuScope(backend_of(tensor), tensor.device.index) {}
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;
  ~GpuScope() { gpu_.leave(previous_); }

  Gpu& gpu() const { return gpu_; }
  Stream stream() const { return context_.stream; }
  void set_allocator(Allocator& allocator) { context_.allocator = &allocator; }

 private:
  Gpu& gpu_;
  void* previous_;
  Context context_;
  ContextScope scope_{context_};
};

// Runs this thread's calls on GPU `index` in `stream`, until the result is destroyed.
[[nodiscard]] inline GpuScope use_stream(int index, Stream stream) {
  return {current_context().cuda_backend, index, stream};
}

// For memory on a GPU or pinned to one, from the backend of the current context.
StorageRef allocate_for_gpu(const OwTensor& tensor, size_t bytes);

inline constexpr const char* kHostTouchesGpuMemory =
    "host code reads or writes a GPU's memory; copy the tensor to the CPU first";

// Throws what a CUDA runtime or driver reports as `code`.
[[noreturn]] void fail_on_gpu(int code, const std::string& text);

}  // namespace opwright::sdk
