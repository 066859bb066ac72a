// A .cu file is compiled with -fsanitize=thread and parts of -fsanitize=undefined, which call
// these.
#include <simulator/device/kernel.h>

#include <cstring>

#include "status.h"

namespace {

using opwright::simulator::attached;

void see(const volatile void* address, size_t bytes, unsigned how) {
  if (const OwSimulator* table = attached())
    table->access(const_cast<const void*>(address), bytes, how);
}

// What each check's description starts with.
struct Location {
  const char* file;
  int32_t line;
};

void report(OwErrorKind kind, const char* what, const Location* where) {
  if (const OwSimulator* table = attached()) table->fault(kind, what, where->file, where->line);
}

}  // namespace

#define OW_ACCESSES(prefix, bytes, how)                                                        \
  void __tsan_##prefix##read##bytes(void* address) { see(address, bytes, OW_SIM_READ | how); } \
  void __tsan_##prefix##write##bytes(void* address) { see(address, bytes, OW_SIM_WRITE | how); }
#define OW_ACCESSES_OF(bytes)                    \
  OW_ACCESSES(, bytes, 0)                        \
  OW_ACCESSES(unaligned_, bytes, 0)              \
  OW_ACCESSES(volatile_, bytes, OW_SIM_VOLATILE) \
  OW_ACCESSES(unaligned_volatile_, bytes, OW_SIM_VOLATILE)

// The host code's own atomics are replaced with calls too.
#define OW_UPDATE(bits, name, builtin)                                                       \
  uint##bits##_t __tsan_atomic##bits##_##name(volatile void* address, uint##bits##_t value,  \
                                              int /*order*/) {                               \
    return builtin(static_cast<volatile uint##bits##_t*>(address), value, __ATOMIC_SEQ_CST); \
  }
#define OW_SWAP(bits, name)                                                                  \
  bool __tsan_atomic##bits##_compare_exchange_##name(volatile void* address, void* expected, \
                                                     uint##bits##_t value, int /*order*/,    \
                                                     int /*otherwise*/) {                    \
    return __atomic_compare_exchange_n(static_cast<volatile uint##bits##_t*>(address),       \
                                       static_cast<uint##bits##_t*>(expected), value, false, \
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);                  \
  }
#define OW_ATOMICS(bits)                                                                          \
  uint##bits##_t __tsan_atomic##bits##_load(const volatile void* address, int /*order*/) {        \
    return __atomic_load_n(static_cast<const volatile uint##bits##_t*>(address),                  \
                           __ATOMIC_SEQ_CST);                                                     \
  }                                                                                               \
  void __tsan_atomic##bits##_store(volatile void* address, uint##bits##_t value, int /*order*/) { \
    __atomic_store_n(static_cast<volatile uint##bits##_t*>(address), value, __ATOMIC_SEQ_CST);    \
  }                                                                                               \
  OW_UPDATE(bits, exchange, __atomic_exchange_n)                                                  \
  OW_UPDATE(bits, fetch_add, __atomic_fetch_add)                                                  \
  OW_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                  \
  OW_UPDATE(bits, fetch_and, __atomic_fetch_and)                                                  \
  OW_UPDATE(bits, fetch_or, __atomic_fetch_or)                                                    \
  OW_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                  \
  OW_SWAP(bits, strong)                                                                           \
  OW_SWAP(bits, weak)                                                                             \
  uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                      \
      volatile void* address, uint##bits##_t expected, uint##bits##_t value, int order,           \
      int otherwise) {                                                                            \
    __tsan_atomic##bits##_compare_exchange_strong(address, &expected, value, order, otherwise);   \
    return expected;                                                                              \
  }

#pragma GCC visibility push(hidden)
extern "C" {

OW_ACCESSES_OF(1)
OW_ACCESSES_OF(2)
OW_ACCESSES_OF(4)
OW_ACCESSES_OF(8)
OW_ACCESSES_OF(16)
OW_ATOMICS(8)
OW_ATOMICS(16)
OW_ATOMICS(32)
OW_ATOMICS(64)

void __tsan_read_range(void* address, size_t bytes) { see(address, bytes, OW_SIM_READ); }
void __tsan_write_range(void* address, size_t bytes) { see(address, bytes, OW_SIM_WRITE); }
void* __tsan_memset(void* to, int byte, size_t bytes) {
  see(to, bytes, OW_SIM_WRITE);
  return std::memset(to, byte, bytes);
}
void* __tsan_memmove(void* to, const void* from, size_t bytes) {
  see(from, bytes, OW_SIM_READ);
  see(to, bytes, OW_SIM_WRITE);
  return std::memmove(to, from, bytes);
}
void* __tsan_memcpy(void* to, const void* from, size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}
void __tsan_init() {}
void __tsan_vptr_read(void* /*slot*/) {}
void __tsan_vptr_update(void* /*slot*/, void* /*value*/) {}

void __ubsan_handle_type_mismatch_v1(const Location* where, void* /*address*/) {
  report(OW_ERROR_GPU_MISALIGNED, "uses an address that is not aligned for its type", where);
}

void __ubsan_handle_missing_return(const Location* where) {
  opwright::simulator::fault("reaches the end of a function that must return a value", where->file,
                             where->line);
}

// A GPU gives a result for these, which is not what a CPU gives.
void __ubsan_handle_divrem_overflow(const Location* where, void* /*left*/, void* /*right*/) {
  report(OW_ERROR_GPU, "divides an integer by zero", where);
}
void __ubsan_handle_shift_out_of_bounds(const Location* where, void* /*left*/, void* /*right*/) {
  report(OW_ERROR_GPU,
         "shifts by a count outside the width of its type, which the simulator cannot follow",
         where);
}
void __ubsan_handle_float_cast_overflow(const Location* where, void* /*value*/) {
  report(OW_ERROR_GPU,
         "casts a NaN or an out-of-range real to an integer, which the simulator cannot follow; "
         "__float2int_rz and its like saturate as the GPU does",
         where);
}
}
#pragma GCC visibility pop
