# Most of a small file's compile time goes to headers and templates that its neighbours share. So up to
# `size` files of a folder are compiled as one, and their private names must differ. A file with
# options of its own stays apart.
function(opwright_compile_in_batches target size)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(RELATIVE_PATH path "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    string(REGEX MATCH "^[a-z_]+/" folder "${path}")
    string(MAKE_C_IDENTIFIER "in_${folder}" folder)
    math(EXPR batch "(0${${folder}}) / ${size}")
    math(EXPR ${folder} "0${${folder}} + 1")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder}${batch})
  endforeach()
endfunction()
