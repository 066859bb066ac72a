// Fixed-size blocks for the headers and tiny tensors that every call makes and drops.
#pragma once

#include <cstddef>
#include <new>

namespace opwright::sdk {

inline constexpr size_t kSmallBlockBytes = 192;
inline constexpr std::align_val_t kSmallBlockAlignment{64};

// Each thread keeps a few freed blocks, since going to malloc would be a fifth of a small call.
struct SpareBlocks {
#if defined(__SANITIZE_ADDRESS__)
  static constexpr int kCapacity = 0;  // Reuse would hide a use after free.
#else
  static constexpr int kCapacity = 256;
#endif
  void* first = nullptr;  // Each block starts with a pointer to the next.
  int room = 0;           // 0 until the thread is set to free them at its exit, and after that
};

extern constinit thread_local SpareBlocks spare_blocks;

// A shared library reaches its thread-locals through a call, which GCC would repeat at each use.
template <typename T>
T& looked_up_once(T& variable) noexcept {
  T* address = &variable;
  __asm__("" : "+r"(address));
  return *address;
}

void* allocate_new_small_block();

inline void* allocate_small_block() {
  SpareBlocks& spare = looked_up_once(spare_blocks);
  void* const block = spare.first;
  if (block == nullptr) return allocate_new_small_block();
  spare.first = *static_cast<void**>(block);
  ++spare.room;
  return block;
}

inline void free_small_block(void* block) noexcept {
  SpareBlocks& spare = looked_up_once(spare_blocks);
  if (spare.room == 0) return ::operator delete(block, kSmallBlockAlignment);
  --spare.room;
  *static_cast<void**>(block) = spare.first;
  spare.first = block;
}

}  // namespace opwright::sdk
