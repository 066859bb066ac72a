// A file named *.simd.cc is compiled once for each instruction set, with OW_SET as the name of a
// namespace to define its functions in. These macros declare such a function and pick one version.
#pragma once

#include "sdk/core/cpu.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a declaration and a name
#define OW_DECLARE_PER_SET(declaration) \
  namespace baseline {                  \
  declaration;                          \
  }                                     \
  namespace avx2 {                      \
  declaration;                          \
  }                                     \
  namespace avx512 {                    \
  declaration;                          \
  }

#ifdef __x86_64__
#define OW_FOR_THIS_CPU(function)                                  \
  (instruction_set() == InstructionSet::kAvx512 ? avx512::function \
   : instruction_set() == InstructionSet::kAvx2 ? avx2::function   \
                                                : baseline::function)
#else
#define OW_FOR_THIS_CPU(function) baseline::function
#endif
// NOLINTEND(bugprone-macro-parentheses)
