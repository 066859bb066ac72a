cmake_minimum_required(VERSION 3.25)
project(opwright LANGUAGES CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "opwright supports Linux on x86-64 and aarch64, not "
                      "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

option(OPWRIGHT_PYTHON "Build the Python extension" OFF)
option(OPWRIGHT_TESTS "Build the C++ tests and benchmarks" OFF)
option(OPWRIGHT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# No fused multiply-add and no errno: the same bits on every machine, and loops that vectorise.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math
                    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" $<$<BOOL:${OPWRIGHT_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
include(cmake/instruction_sets.cmake)
include(cmake/layout.cmake)
include(cmake/op_library.cmake)
include(cmake/paddle_headers.cmake)
include(cmake/simulator_headers.cmake)

add_subdirectory(extension_utils)
add_subdirectory(sdk)
add_subdirectory(ops)
if(OPWRIGHT_PYTHON)
  add_subdirectory(python)
endif()
if(OPWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
