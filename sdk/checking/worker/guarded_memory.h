// The worker's memory: filled with a pattern, and between pages that cannot be touched.
#pragma once

#include "sdk/checking/worker/messages.h"
#include "sdk/core/storage.h"

namespace opwright::sdk {

// Serves one call. Its memory may outlive it.
class GuardedAllocator final : public Allocator {
 public:
  explicit GuardedAllocator(Guards guards);

  // As aligned as the default allocator's, so a few watched bytes may lie before the guard.
  StorageRef allocate(const OwTensor& tensor, size_t bytes) override;
  // Bytes for a caller's array, flush against the guard. `label` names it in messages.
  Tensor buffer(int64_t bytes, std::string label);

  // Says where a write beside some memory has landed since this allocator was made, or is empty.
  static std::string stray_write();

 private:
  Guards guards_;
};

std::string label_of_allocated(const OwTensor& tensor);
// Of an access `at` bytes from the start of memory that has `bytes`. Safe in a signal handler.
void describe_overrun(const char* verb, ptrdiff_t at, size_t bytes, const std::string& label,
                      std::span<char> text);

// Makes a fatal signal send LastWords, which name the memory that was overrun.
void report_fatal_signals();

}  // namespace opwright::sdk
