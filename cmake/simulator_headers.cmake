# The simulator's stand-ins for the toolkit's headers.
function(simulator_header name included)
  set(file "${PROJECT_BINARY_DIR}/include/simulator/${name}.h")
  file(CONFIGURE OUTPUT "${file}" CONTENT "#include <${included}>\n")
  install(FILES "${file}" DESTINATION include/simulator)
endfunction()

# Files include these in place of cuda_runtime.h or beside it, and each gives all of that.
foreach(header builtin_types cuda cuda_runtime_api device_atomic_functions device_functions
               device_launch_parameters device_types driver_types host_defines math_functions
               vector_functions vector_types)
  simulator_header(${header} simulator/cuda_runtime.h)
endforeach()

# These hide a toolkit's own, where one is on the system's include path. Each asks for a file that
# is missing, which the builder then refuses by name.
foreach(header cooperative_groups cublas cublas_v2 cublasLt cuda_fp8 cuda_pipeline cudnn cufft curand
               curand_kernel cusolverDn cusparse mma nccl nvrtc)
  simulator_header(${header} "${header}.h is not simulated")
endforeach()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" include/simulator/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${entry}" "${PROJECT_BINARY_DIR}/${entry}" SYMBOLIC)
endforeach()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/simulator" DESTINATION include
        FILES_MATCHING PATTERN "*.h")
