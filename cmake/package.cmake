# What find_package(opwright) needs, and the headers of programs that use the runtime.
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/opwright-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/opwright-config.cmake cmake/opwright-ops.cmake
              "${PROJECT_BINARY_DIR}/opwright-config-version.cmake" DESTINATION lib/cmake/opwright)
install(DIRECTORY sdk extension_utils DESTINATION include/opwright-host FILES_MATCHING PATTERN "*.h")
