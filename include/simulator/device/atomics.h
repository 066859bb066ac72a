// Atomics, for exactly the types that CUDA has them for, since files add the others.
#pragma once

#include <simulator/device/kernel.h>

namespace opwright::simulator {

// Checks the access, and gives the bits. Now and then it lets other threads run, as a lock needs.
__attribute__((visibility("hidden"))) uint64_t begin_atomic(const void* address, int bytes);
// Leaves what it found in `expected`.
__attribute__((visibility("hidden"))) bool swap_if(void* address, int bytes, uint64_t& expected,
                                                   uint64_t desired);

template <typename T, typename Update>
T update(T* address, const Update& updated) {
  uint64_t bits = begin_atomic(address, sizeof(T));
  for (T old;;) {
    __builtin_memcpy(static_cast<void*>(&old), &bits, sizeof old);
    const T next = updated(old);
    uint64_t desired = 0;
    __builtin_memcpy(&desired, &next, sizeof next);
    if (swap_if(address, sizeof(T), bits, desired)) return old;
  }
}

}  // namespace opwright::simulator

#define OW_ATOMIC_AS(name, T, parameters, expression)                                            \
  inline T name parameters {                                                                     \
    return opwright::simulator::update(address,                                                  \
                                       [&]([[maybe_unused]] T old) -> T { return expression; }); \
  }
#define OW_SCOPED_ATOMIC(name, T, parameters, expression) \
  OW_ATOMIC_AS(name, T, parameters, expression)           \
  OW_ATOMIC_AS(name##_block, T, parameters, expression)   \
  OW_ATOMIC_AS(name##_system, T, parameters, expression)
#define OW_ATOMIC(name, T, expression) OW_SCOPED_ATOMIC(name, T, (T * address, T value), expression)
#define OW_SWAP(T) \
  OW_SCOPED_ATOMIC(atomicCAS, T, (T * address, T compare, T value), old == compare ? value : old)
#define OW_EXTREMES(T)                               \
  OW_ATOMIC(atomicMin, T, value < old ? value : old) \
  OW_ATOMIC(atomicMax, T, value > old ? value : old)
#define OW_BITWISE(T)                 \
  OW_ATOMIC(atomicAnd, T, old& value) \
  OW_ATOMIC(atomicOr, T, old | value) \
  OW_ATOMIC(atomicXor, T, old ^ value)
#define OW_ARITHMETIC(T) OW_ATOMIC(atomicAdd, T, old + value) OW_ATOMIC(atomicExch, T, value)

// clang-format off
OW_ARITHMETIC(int) OW_EXTREMES(int) OW_BITWISE(int) OW_SWAP(int)
OW_ARITHMETIC(unsigned) OW_EXTREMES(unsigned) OW_BITWISE(unsigned) OW_SWAP(unsigned)
OW_ARITHMETIC(unsigned long long) OW_EXTREMES(unsigned long long) OW_BITWISE(unsigned long long)
OW_SWAP(unsigned long long) OW_SWAP(unsigned short)
OW_EXTREMES(long long) OW_BITWISE(long long)
OW_ARITHMETIC(float)
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
OW_ATOMIC(atomicAdd, double, old + value)
#endif
OW_ATOMIC(atomicSub, int, old - value) OW_ATOMIC(atomicSub, unsigned, old - value)
OW_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
OW_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)

#undef OW_ATOMIC_AS
#undef OW_SCOPED_ATOMIC
#undef OW_ATOMIC
#undef OW_SWAP
#undef OW_EXTREMES
#undef OW_BITWISE
#undef OW_ARITHMETIC
    // clang-format on
