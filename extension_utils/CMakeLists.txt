file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(opwright_extension_utils OBJECT ${sources})
target_include_directories(opwright_extension_utils PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright_extension_utils PRIVATE Boost::headers Threads::Threads)
# This code waits on compilers, so only the hash is worth optimising hard.
target_compile_options(opwright_extension_utils PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(digest.cc PROPERTIES COMPILE_OPTIONS -O3)
