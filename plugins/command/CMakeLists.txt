file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(babelcall ${sources})
target_link_libraries(babelcall PRIVATE babelcall-bt2)
target_link_options(babelcall PRIVATE LINKER:--as-needed)
# It finds the plugins from its own place, in either of the folders where they may be installed.
cmake_path(RELATIVE_PATH babeltrace2_LIBDIR BASE_DIRECTORY ${babeltrace2_PREFIX}
           OUTPUT_VARIABLE system_libraries)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE prefix)
target_compile_definitions(babelcall PRIVATE BABELCALL_VERSION="${PROJECT_VERSION}"
  BABELCALL_PREFIX="${prefix}" BABELCALL_SYSTEM_LIBRARIES="${system_libraries}")
# Precompiled headers serve only targets that agree on -fPIC.
target_compile_options(babelcall PRIVATE -fPIC)
target_precompile_headers(babelcall REUSE_FROM babelcall-base)
set_target_properties(babelcall PROPERTIES
  POSITION_INDEPENDENT_CODE OFF
  UNITY_BUILD ${BABELCALL_UNITY_BUILD}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(babelcall-plugins babelcall)
install(TARGETS babelcall RUNTIME COMPONENT plugins)
install(FILES babelcall.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME babelcall COMPONENT plugins)
