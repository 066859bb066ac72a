#include "sdk/core/small_blocks.h"

namespace opwright::sdk {
namespace {

struct SpareBlocksOwner {
  SpareBlocksOwner() { spare_blocks.room = SpareBlocks::kCapacity; }
  SpareBlocksOwner(const SpareBlocksOwner&) = delete;
  SpareBlocksOwner& operator=(const SpareBlocksOwner&) = delete;
  ~SpareBlocksOwner() {
    while (spare_blocks.first != nullptr)
      ::operator delete(allocate_small_block(), kSmallBlockAlignment);
    spare_blocks.room = 0;
  }
};

}  // namespace

constinit thread_local SpareBlocks spare_blocks;

void* allocate_new_small_block() {
  thread_local const SpareBlocksOwner owner;
  return ::operator new(kSmallBlockBytes, kSmallBlockAlignment);
}

}  // namespace opwright::sdk
