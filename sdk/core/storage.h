// Counted memory, and the allocators that provide it.
#pragma once

#include <opwright/abi.h>

#include <cstddef>
#include <memory>

#include "sdk/core/reference_count.h"
#include "sdk/core/small_blocks.h"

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

struct BorrowedStorage : Storage {
  void (*deleter)(void*);
  void* owner;
};
static_assert(sizeof(BorrowedStorage) <= kSmallBlockBytes);

void destroy_borrowed(Storage* storage) noexcept;

// Storage over memory that belongs to `owner`. The deleter may be null; it also runs if this
// throws.
inline StorageRef borrow_storage(std::byte* begin, size_t bytes, void (*deleter)(void*),
                                 void* owner) try {
  return StorageRef(new (allocate_small_block())
                        BorrowedStorage{{{}, begin, bytes, destroy_borrowed}, deleter, owner});
} catch (const std::bad_alloc&) {
  if (deleter != nullptr) deleter(owner);
  throw;
}

// Must be thread-safe, since a kernel's workers share it.
class Allocator {
 public:
  // `tensor` is dense, and complete but for its data.
  virtual StorageRef allocate(const OwTensor& tensor, size_t bytes) = 0;

 protected:
  ~Allocator() = default;
};

}  // namespace opwright::sdk
