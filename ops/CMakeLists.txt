# One op library for each instruction set. Only *.simd.cc files are compiled for each.
set(CMAKE_CXX_STANDARD 17)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS *.simd.cc)
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.cc)
file(GLOB paddle_sources CONFIGURE_DEPENDS paddle/*.cc)
list(REMOVE_ITEM sources ${simd_sources} ${paddle_sources})

add_library(opwright_ops_portable OBJECT ${sources})
opwright_configure_ops(opwright_ops_portable)
opwright_compile_in_batches(opwright_ops_portable 10)
target_include_directories(opwright_ops_portable PRIVATE "${PROJECT_SOURCE_DIR}")
set_source_files_properties(${reference_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>
                            SKIP_UNITY_BUILD_INCLUSION ON)

foreach(set IN LISTS OPWRIGHT_INSTRUCTION_SETS)
  opwright_add_ops(opwright_ops_${set} ${simd_sources})
  target_include_directories(opwright_ops_${set} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(opwright_ops_${set} PRIVATE opwright_ops_portable)
  target_compile_options(opwright_ops_${set} PRIVATE ${OPWRIGHT_FLAGS_${set}})
  install(TARGETS opwright_ops_${set} LIBRARY DESTINATION lib)
endforeach()

# Paddle's functions call the built-ins, so one library serves every instruction set.
opwright_add_ops(opwright_paddle_api ${paddle_sources} "${CMAKE_CURRENT_SOURCE_DIR}/layout.cc")
opwright_compile_in_batches(opwright_paddle_api 10)
target_include_directories(opwright_paddle_api PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(opwright_paddle_api PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS opwright_paddle_api LIBRARY DESTINATION lib)

# The runtime compiles the functors for a GPU when they are first needed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/share/ops" SYMBOLIC)
install(DIRECTORY functors DESTINATION share/ops)
install(FILES gpu_loops.h rules.h DESTINATION share/ops)
