// The buffers that a caller supplies for an op's outputs.
#pragma once

#include <mutex>
#include <vector>

#include "sdk/core/schema.h"
#include "sdk/core/storage.h"

namespace opwright::sdk {

// Lends a buffer that overlaps no input to a matching allocation, so that most outputs land in
// place, and afterwards copies those that did not.
class OutBuffers final : public Allocator {
 public:
  OutBuffers(const Schema& schema, const Values& out, const Values& arguments, Allocator& fallback);
  OutBuffers(const OutBuffers&) = delete;
  OutBuffers& operator=(const OutBuffers&) = delete;
  ~OutBuffers();

  StorageRef allocate(const OwTensor& tensor, size_t bytes) override;

  // Leaves the caller's buffers in `outputs`, holding the results.
  void deliver(Values& outputs);

 private:
  struct Buffer {
    size_t output;
    size_t item;
    Tensor tensor;
    bool lendable;
    Tensor borrower;
  };

  void recall_loans();

  const Schema& schema_;
  const Values& out_;
  Allocator& fallback_;
  std::vector<Buffer> buffers_;
  std::mutex mutex_;
};

}  // namespace opwright::sdk
