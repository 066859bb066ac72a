file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(opwright SHARED ${sources} $<TARGET_OBJECTS:opwright_extension_utils>)
target_include_directories(opwright PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright PUBLIC opwright_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Calls within the runtime go direct, not through the dynamic linker.
target_compile_options(opwright PRIVATE -fno-semantic-interposition -fno-plt)
target_link_options(opwright PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(opwright PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
# Lets the sums of a comparison be taken lane by lane. Nothing else in that file can be reordered.
set_source_files_properties(checking/error_scan.cc PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
install(TARGETS opwright LIBRARY DESTINATION lib)
