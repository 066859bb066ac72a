# The instruction sets that get code of their own, least demanding first. sdk/core/cpu.cc picks one.
set(OPWRIGHT_INSTRUCTION_SETS baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND OPWRIGHT_INSTRUCTION_SETS avx2 avx512)
  set(OPWRIGHT_FLAGS_baseline -march=x86-64)
  set(OPWRIGHT_FLAGS_avx2 -march=x86-64-v3)
  set(OPWRIGHT_FLAGS_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()
