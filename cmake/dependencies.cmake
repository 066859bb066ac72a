# Under pip the packages come from PyPI; otherwise from CMAKE_PREFIX_PATH or the system.
if(OPWRIGHT_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import os, sys; print(*(os.path.join(p, 'cmeel.prefix') for p in sys.path), sep=';', end='')"
    OUTPUT_VARIABLE cmeel_prefixes COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND CMAKE_PREFIX_PATH ${cmeel_prefixes})
  find_package(pybind11 3 CONFIG REQUIRED)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.90 CONFIG REQUIRED COMPONENTS context)
find_package(Eigen3 3.4 CONFIG REQUIRED)
get_target_property(OPWRIGHT_EIGEN_DIR Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
