# Builds op libraries, here and in users' projects. It needs the target opwright::headers.

# Settings for the objects of an op library, as the JIT builder has them.
function(opwright_configure_ops target)
  get_target_property(include opwright::headers OPWRIGHT_INCLUDE_DIR)
  target_link_libraries(${target} PRIVATE opwright::headers)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                        CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--pre-include=${include}/opwright/cuda/boundary.h>")
endfunction()

# opwright_add_ops(<target> <source>...) makes <target>.so, which exports its entry point alone.
function(opwright_add_ops target)
  add_library(${target} MODULE ${ARGN})
  opwright_configure_ops(${target})
  get_target_property(include opwright::headers OPWRIGHT_INCLUDE_DIR)
  set_target_properties(${target} PROPERTIES PREFIX "")
  target_link_options(${target} PRIVATE LINKER:--build-id
                      "SHELL:-Xlinker \"--version-script=${include}/opwright/exports.map\"")

  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  if(ARGN)
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(NOT CUDA IN_LIST languages)
      message(FATAL_ERROR "${target} has a .cu source, so the project must enable the language CUDA")
    endif()
    target_compile_definitions(${target} PRIVATE PADDLE_WITH_CUDA)
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    set_target_properties(${target} PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  endif()
endfunction()
