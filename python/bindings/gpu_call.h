// A call on a framework's GPU arrays runs on that framework's current stream, and with its memory.
#pragma once

#include <thread>

#include "python/bindings/frameworks.h"
#include "sdk/core/gpu.h"

namespace opwright::python {

class GpuCall final : public sdk::Allocator {
 public:
  // `tensor` is one of the arrays.
  GpuCall(const Framework& framework, const OwTensor& tensor);
  GpuCall(const GpuCall&) = delete;
  GpuCall& operator=(const GpuCall&) = delete;
  ~GpuCall();

  sdk::StorageRef allocate(const OwTensor& tensor, size_t bytes) override;

 private:
  sdk::StorageRef allocate_through_dlpack(size_t bytes) const;
  sdk::StorageRef allocate_through_adapter(const OwTensor& tensor, size_t bytes) const;

  const Framework& framework_;
  std::thread::id caller_ = std::this_thread::get_id();
  int index_;
  sdk::Allocator& fallback_;
  std::optional<sdk::Stream> stream_;  // unset if the framework does not tell
  sdk::GpuScope scope_;
};

// The framework's array for a dense tensor in memory that its adapter allocated, or else None.
py::object array_in_allocation(const Tensor& tensor, const Framework& framework);

}  // namespace opwright::python
