# Settings for the objects of an op library.
function(opwright_configure_ops target)
  target_link_libraries(${target} PRIVATE opwright_headers)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# An op library, which exports its entry point alone.
function(opwright_add_op_library target)
  add_library(${target} MODULE ${ARGN})
  opwright_configure_ops(${target})
  set_target_properties(${target} PROPERTIES PREFIX "")
  target_link_options(${target} PRIVATE
                      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/include/opwright/exports.map")
endfunction()
