// The worker's memory on a GPU: filled with a pattern, and between bands of it that are looked at
// after the call. It serves one call, and keeps all that the call allocates until then.
#pragma once

#include <deque>
#include <mutex>

#include "sdk/checking/worker/guarded_memory.h"
#include "sdk/core/gpu.h"

namespace opwright::sdk {

class GpuMirror final : public Allocator {
 public:
  // Makes the device current, with a side stream. `host` serves tensors that are not on it.
  GpuMirror(Backend backend, int index, Guards guards, bool reverses_threads, Allocator& host);
  GpuMirror(const GpuMirror&) = delete;
  GpuMirror& operator=(const GpuMirror&) = delete;
  ~GpuMirror();

  StorageRef allocate(const OwTensor& tensor, size_t bytes) override;

  // A view on the GPU that lies in a twin of `buffer` as `view` lies in that. It holds the pattern
  // until upload().
  Tensor mirror(const Tensor& buffer, const Tensor& view, std::string label);
  void upload();
  // Waits for the call, and copies each twin back.
  void download();
  // Says where a write beside some memory has landed, or is empty.
  std::string stray_write();

  const GpuScope& scope() const { return scope_; }

 private:
  struct Region {
    StorageRef with_bands;
    std::string label;
    Tensor twin = {};  // on the host

    std::byte* begin() const;
    size_t bytes() const;
  };

  Region& add_region(size_t bytes, std::string label);
  void copy_twins(bool to_gpu);

  Allocator& host_;
  uint8_t pattern_;
  int index_;
  Stream setup_;  // for work that must happen even while the call's stream is captured
  GpuScope scope_;
  std::mutex mutex_;
  std::deque<Region> regions_;
};

}  // namespace opwright::sdk
