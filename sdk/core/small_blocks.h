// Fixed-size blocks for the headers that every call makes and drops.
#pragma once

#include <cstddef>
#include <new>

namespace opwright::sdk {

inline constexpr size_t kSmallBlockBytes = 192;

inline void* allocate_small_block() { return ::operator new(kSmallBlockBytes); }
inline void free_small_block(void* block) noexcept { ::operator delete(block); }

}  // namespace opwright::sdk
