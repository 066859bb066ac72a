file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
file(GLOB_RECURSE simd_sources CONFIGURE_DEPENDS *.simd.cc)
list(REMOVE_ITEM sources ${simd_sources})
list(FILTER sources EXCLUDE REGEX "_main\\.cc$|/simulator/linked/")

add_library(opwright SHARED ${sources})
add_library(opwright::opwright ALIAS opwright)
target_compile_features(opwright PUBLIC cxx_std_20)
target_include_directories(opwright PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright PUBLIC opwright_headers
                      PRIVATE opwright_extension_utils Boost::context Threads::Threads ${CMAKE_DL_LIBS})
opwright_compile_in_batches(opwright 11)
# Calls within the runtime go direct, not through the dynamic linker.
target_compile_options(opwright PRIVATE -fno-semantic-interposition -fno-plt)
target_link_options(opwright PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
set_target_properties(opwright PROPERTIES VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH "$ORIGIN")

# Their loops run over a few axes, where vectors and unrolling cost more than they save.
set_source_files_properties(core/tensor_impl.cc core/call.cc PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

# The linker keeps the first copy of an inline function. Archives come after plain objects, and these
# are listed least demanding first, so no caller gets a copy that needs more than it does itself.
foreach(set IN LISTS OPWRIGHT_INSTRUCTION_SETS)
  add_library(opwright_${set} STATIC ${simd_sources})
  target_include_directories(opwright_${set} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(opwright_${set} PRIVATE opwright_headers)
  target_compile_definitions(opwright_${set} PRIVATE OW_SET=${set})
  target_compile_options(opwright_${set} PRIVATE ${OPWRIGHT_FLAGS_${set}})
  set_target_properties(opwright_${set} PROPERTIES VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(opwright PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,opwright_${set}>")
endforeach()

# The checker starts this program from beside the runtime.
add_executable(opwright_worker checking/worker/worker_main.cc)
target_link_libraries(opwright_worker PRIVATE opwright)
set_target_properties(opwright_worker PROPERTIES INSTALL_RPATH "$ORIGIN"
                      RUNTIME_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

# What a library that is built for the simulator links in place of the CUDA runtime.
file(GLOB linked_sources CONFIGURE_DEPENDS devices/simulator/linked/*.cc)
add_library(opwright_simulated STATIC ${linked_sources})
opwright_configure_ops(opwright_simulated)
target_link_libraries(opwright_simulated PRIVATE Boost::headers)
# It defines the functions that a sanitizer would call.
if(OPWRIGHT_SANITIZE)
  target_compile_options(opwright_simulated PRIVATE -fno-sanitize=all)
endif()
set_target_properties(opwright_simulated PROPERTIES CXX_STANDARD 17
                      ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")

install(TARGETS opwright opwright_worker opwright_simulated
        LIBRARY DESTINATION lib RUNTIME DESTINATION lib ARCHIVE DESTINATION lib)
install(FILES "$<TARGET_FILE:Boost::context>" DESTINATION lib)
