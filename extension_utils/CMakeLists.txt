file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "_main\\.cc$")
add_library(opwright_extension_utils OBJECT ${sources})
target_include_directories(opwright_extension_utils PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright_extension_utils PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
opwright_compile_in_batches(opwright_extension_utils 17)
# This code waits on compilers, so only the hash is worth optimising hard.
target_compile_options(opwright_extension_utils PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(digest.cc PROPERTIES COMPILE_OPTIONS -O3)

# The builder starts this program from beside the runtime.
add_executable(opwright_precompile precompile_main.cc)
target_include_directories(opwright_precompile PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright_precompile PRIVATE opwright_extension_utils)
set_target_properties(opwright_precompile PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
install(TARGETS opwright_precompile RUNTIME DESTINATION lib)
