// The buffers that a caller supplies for an op's outputs.
#pragma once

#include <mutex>
#include <vector>

#include "sdk/core/overlap.h"
#include "sdk/core/schema.h"
#include "sdk/core/storage.h"

namespace opwright::sdk {

// Lends a buffer that overlaps no input to a matching allocation, so that outputs land in place,
// and afterwards copies those that did not. Only an op that keeps no tensors gets a loan: any other
// could put a table for later calls in the caller's array.
class OutBuffers final : public Allocator {
 public:
  OutBuffers(const Schema& schema, const Values& out, const Values& arguments, Allocator& fallback);

  StorageRef allocate(const OwTensor& tensor, size_t bytes) override;

  // Leaves the caller's buffers in `outputs`, holding the results.
  void deliver(Values& outputs);

 private:
  struct Buffer {
    size_t output;
    size_t item;
    const Tensor* tensor;
    bool lendable = false;
    StorageRef loan = nullptr;
  };

  void add_buffers(size_t output);
  const Port& port_of(const Buffer& buffer) const { return schema_.outputs[buffer.output]; }

  const Schema& schema_;
  const Values& out_;
  Allocator& fallback_;
  std::vector<Buffer> buffers_;
  OverlapIndex memory_;  // of the buffers, in their order
  std::mutex mutex_;
};

}  // namespace opwright::sdk
