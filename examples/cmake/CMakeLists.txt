# cmake -S . -B build -Dopwright_DIR="$(opwright --cmake-dir)" && cmake --build build && build/demo
cmake_minimum_required(VERSION 3.25)
project(demo LANGUAGES CXX)
find_package(opwright 0.4 REQUIRED)

opwright_add_ops(relu_ops ../relu/relu.cc)

add_executable(demo demo.cc)
target_link_libraries(demo PRIVATE opwright::opwright)
target_compile_definitions(demo PRIVATE "RELU_LIBRARY=\"$<TARGET_FILE:relu_ops>\""
                                        "SILU_SOURCE=\"${PROJECT_SOURCE_DIR}/../training/silu.cc\"")
add_dependencies(demo relu_ops)
