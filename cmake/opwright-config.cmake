# find_package(opwright) reads this. It is installed in <prefix>/lib/cmake/opwright.
if(CMAKE_VERSION VERSION_LESS 3.25)
  set(opwright_FOUND FALSE)
  set(opwright_NOT_FOUND_MESSAGE "opwright needs CMake 3.25 or later")
  return()
endif()
cmake_policy(VERSION 3.25)

if(NOT TARGET opwright::headers)
  block()
    get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

    add_library(opwright::headers INTERFACE IMPORTED)
    set_target_properties(opwright::headers PROPERTIES
      OPWRIGHT_INCLUDE_DIR "${prefix}/include"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include;${prefix}/include/eigen3"
      INTERFACE_COMPILE_FEATURES cxx_std_17)

    add_library(opwright::opwright SHARED IMPORTED)
    set_target_properties(opwright::opwright PROPERTIES
      IMPORTED_LOCATION "${prefix}/lib/libopwright.so"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include/opwright-host"
      INTERFACE_LINK_LIBRARIES opwright::headers
      INTERFACE_COMPILE_FEATURES cxx_std_20)
  endblock()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/opwright-ops.cmake")
