// Shuffles, votes and reductions among the 32 threads of a warp.
#pragma once

#include <simulator/device/kernel.h>

namespace opwright::simulator {

inline int lane() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}

template <typename T>
uint64_t bits_of(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t), "a warp exchanges at most 8 bytes");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

// The first lane of this one's segment.
inline int segment(int width) {
  if (width < 1 || width > warpSize || (width & (width - 1)) != 0)
    fault("shuffles with a width that is no power of 2 from 1 to 32");
  return lane() & -width;
}

template <typename T>
T shuffle(unsigned mask, T value, int source) {
  const uint64_t bits = warp(OW_SIM_SHUFFLE, mask, bits_of(value), source);
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

// Which lane each kind of shuffle reads. Only the low five bits of its operand count.
inline int lane_at(int source, int width) { return segment(width) + (source & (width - 1)); }
inline int lane_up(unsigned delta, int width) {
  const int source = lane() - static_cast<int>(delta % warpSize);
  return source < segment(width) ? lane() : source;
}
inline int lane_down(unsigned delta, int width) {
  const int source = lane() + static_cast<int>(delta % warpSize);
  return source >= segment(width) + width ? lane() : source;
}
inline int lane_across(int bits, int width) {
  const int source = lane() ^ (bits & (warpSize - 1));
  return source >= segment(width) + width ? lane() : source;
}

}  // namespace opwright::simulator

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return opwright::simulator::warp(OW_SIM_BALLOT, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
inline void __syncwarp(unsigned mask = ~0U) { __ballot_sync(mask, 0); }
inline unsigned __activemask(int line = __builtin_LINE()) {
  return opwright::simulator::warp(OW_SIM_ACTIVE, ~0U, line, 0);
}

// For CUDA's own types alone, since files add overloads for theirs.
#define OW_SHUFFLE(T, name, Operand, choose)                                                       \
  inline T name(unsigned mask, T value, Operand operand, int width = warpSize) {                   \
    return opwright::simulator::shuffle(mask, value, opwright::simulator::choose(operand, width)); \
  }
#define OW_SIMULATOR_SHUFFLES(T)                       \
  OW_SHUFFLE(T, __shfl_sync, int, lane_at)             \
  OW_SHUFFLE(T, __shfl_up_sync, unsigned, lane_up)     \
  OW_SHUFFLE(T, __shfl_down_sync, unsigned, lane_down) \
  OW_SHUFFLE(T, __shfl_xor_sync, int, lane_across)

#define OW_WARP_FUNCTIONS(T)                                                                      \
  OW_SIMULATOR_SHUFFLES(T)                                                                        \
  inline unsigned __match_any_sync(unsigned mask, T value) {                                      \
    return opwright::simulator::warp(OW_SIM_MATCH, mask, opwright::simulator::bits_of(value), 0); \
  }                                                                                               \
  inline unsigned __match_all_sync(unsigned mask, T value, int* all) {                            \
    const unsigned alike = __match_any_sync(mask, value);                                         \
    *all = alike == __ballot_sync(mask, 1);                                                       \
    return *all ? mask : 0;                                                                       \
  }
OW_WARP_FUNCTIONS(int)
OW_WARP_FUNCTIONS(unsigned)
OW_WARP_FUNCTIONS(long)
OW_WARP_FUNCTIONS(unsigned long)
OW_WARP_FUNCTIONS(long long)
OW_WARP_FUNCTIONS(unsigned long long)
OW_WARP_FUNCTIONS(float)
OW_WARP_FUNCTIONS(double)
#undef OW_WARP_FUNCTIONS

#define OW_WARP_REDUCTION(T, name, combined)                      \
  inline T __reduce_##name##_sync(unsigned mask, T value) {       \
    unsigned lanes = __ballot_sync(mask, 1);                      \
    T a = __shfl_sync(mask, value, __builtin_ctz(lanes));         \
    while ((lanes &= lanes - 1) != 0) {                           \
      const T b = __shfl_sync(mask, value, __builtin_ctz(lanes)); \
      a = combined;                                               \
    }                                                             \
    return a;                                                     \
  }
OW_WARP_REDUCTION(int, add, a + b)
OW_WARP_REDUCTION(int, min, a < b ? a : b)
OW_WARP_REDUCTION(int, max, a < b ? b : a)
OW_WARP_REDUCTION(unsigned, add, a + b)
OW_WARP_REDUCTION(unsigned, min, a < b ? a : b)
OW_WARP_REDUCTION(unsigned, max, a < b ? b : a)
OW_WARP_REDUCTION(unsigned, and, a& b)
OW_WARP_REDUCTION(unsigned, or, a | b)
OW_WARP_REDUCTION(unsigned, xor, a ^ b)
#undef OW_WARP_REDUCTION
