# The build tree and an install both have lib/ beside include/, which is how the runtime finds its
# headers and its built-in ops.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include/opwright" "${PROJECT_BINARY_DIR}/include/opwright"
     SYMBOLIC)
file(CREATE_LINK "${OPWRIGHT_EIGEN_DIR}" "${PROJECT_BINARY_DIR}/include/eigen3" SYMBOLIC)

install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/opwright" DESTINATION include)
install(DIRECTORY "${OPWRIGHT_EIGEN_DIR}/Eigen" DESTINATION include/eigen3)
install(DIRECTORY "${OPWRIGHT_EIGEN_DIR}/unsupported/Eigen" DESTINATION include/eigen3/unsupported)

add_library(opwright_headers INTERFACE)
target_include_directories(opwright_headers INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(opwright_headers INTERFACE cxx_std_17)
# The build tree has these too: Paddle's generated headers, and Eigen.
target_include_directories(opwright_headers SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/include"
                                                             "${OPWRIGHT_EIGEN_DIR}")
set_target_properties(opwright_headers PROPERTIES OPWRIGHT_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
add_library(opwright::headers ALIAS opwright_headers)
