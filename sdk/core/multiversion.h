// Compiles one of the runtime's own loops for several instruction sets, and picks at run time.
#pragma once

#include <type_traits>

#include "sdk/core/cpu.h"

namespace opwright::sdk {

// Marks a loop, and all that it calls, so that each version gets a copy of its own.
#define OW_VERSIONED __attribute__((always_inline)) inline

#ifdef __x86_64__
#define OW_TARGET_AVX2 __attribute__((target("avx2,fma,f16c,bmi,bmi2"), flatten))
#define OW_TARGET_AVX512 \
  __attribute__((target("avx2,fma,f16c,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq"), flatten))
#endif

template <auto Loop, typename Signature = std::decay_t<decltype(Loop)>>
struct Versions;

template <auto Loop, typename Result, typename... Arguments>
struct Versions<Loop, Result (*)(Arguments...)> {
  __attribute__((flatten)) static Result baseline(Arguments... arguments) {
    return Loop(arguments...);
  }

#ifdef __x86_64__
  OW_TARGET_AVX2 static Result avx2(Arguments... arguments) { return Loop(arguments...); }
  OW_TARGET_AVX512 static Result avx512(Arguments... arguments) { return Loop(arguments...); }

  // For loops that wait on memory, where wider vectors would only add code.
  static auto up_to_avx2() { return instruction_set() >= InstructionSet::kAvx2 ? avx2 : baseline; }
  static auto best() { return instruction_set() == InstructionSet::kAvx512 ? avx512 : up_to_avx2(); }
#else
  static auto up_to_avx2() { return baseline; }
  static auto best() { return baseline; }
#endif
};

}  // namespace opwright::sdk
