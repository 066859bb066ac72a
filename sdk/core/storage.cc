#include "sdk/core/storage.h"

#include <new>

#include "sdk/core/small_blocks.h"

namespace opwright::sdk {
namespace {

struct BorrowedStorage : Storage {
  void (*deleter)(void*);
  void* owner;
};
static_assert(sizeof(BorrowedStorage) <= kSmallBlockBytes);

void destroy_borrowed(Storage* storage) noexcept {
  auto* borrowed = static_cast<BorrowedStorage*>(storage);
  if (borrowed->deleter != nullptr) borrowed->deleter(borrowed->owner);
  free_small_block(borrowed);
}

}  // namespace

StorageRef borrow_storage(std::byte* begin, size_t bytes, void (*deleter)(void*), void* owner) {
  try {
    return StorageRef(new (allocate_small_block())
                          BorrowedStorage{{{}, begin, bytes, destroy_borrowed}, deleter, owner});
  } catch (const std::bad_alloc&) {
    if (deleter != nullptr) deleter(owner);
    throw;
  }
}

}  // namespace opwright::sdk
