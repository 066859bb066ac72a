#include "sdk/core/storage.h"

namespace opwright::sdk {

void destroy_borrowed(Storage* storage) noexcept {
  auto* borrowed = static_cast<BorrowedStorage*>(storage);
  if (borrowed->deleter != nullptr) borrowed->deleter(borrowed->owner);
  free_small_block(borrowed);
}

}  // namespace opwright::sdk
