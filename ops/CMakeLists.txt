file(GLOB sources CONFIGURE_DEPENDS *.cc)

set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -march=x86-64-v3)
  set(avx512_flags -march=x86-64-v4 -mprefer-vector-width=512)
endif()

foreach(set IN LISTS instruction_sets)
  opwright_add_op_library(opwright_ops_${set} ${sources})
  target_compile_options(opwright_ops_${set} PRIVATE ${${set}_flags})
  install(TARGETS opwright_ops_${set} LIBRARY DESTINATION lib)
endforeach()
