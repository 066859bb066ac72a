// Counted memory, and the allocators that provide it.
#pragma once

#include <opwright/abi.h>

#include <cstddef>
#include <memory>

#include "sdk/core/reference_count.h"

namespace opwright::sdk {

struct Storage {
  ReferenceCount references;
  std::byte* begin = nullptr;
  size_t bytes = 0;
  // Frees the memory and this object.
  void (*destroy)(Storage* self) noexcept = nullptr;
};

struct ReleaseStorage {
  void operator()(Storage* storage) const noexcept {
    if (storage->references.release()) storage->destroy(storage);
  }
};
using StorageRef = std::unique_ptr<Storage, ReleaseStorage>;

inline StorageRef share(Storage* storage) noexcept {
  if (storage != nullptr) storage->references.retain();
  return StorageRef(storage);
}

// Storage over memory that belongs to `owner`. The deleter may be null; it also runs if this throws.
StorageRef borrow_storage(std::byte* begin, size_t bytes, void (*deleter)(void*), void* owner);

// Must be thread-safe, since a kernel's workers share it.
class Allocator {
 public:
  // `tensor` is dense, and complete but for its data.
  virtual StorageRef allocate(const OwTensor& tensor, size_t bytes) = 0;

 protected:
  ~Allocator() = default;
};

}  // namespace opwright::sdk
