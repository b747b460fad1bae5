# The part that reads the shared memory knows nothing of the system, so tests drive it directly.
file(GLOB sources CONFIGURE_DEPENDS drain/*.cpp)
add_library(babelcall-drain STATIC ${sources})
babelcall_expose_folder(babelcall-drain PUBLIC drain)
target_link_libraries(babelcall-drain PUBLIC
  babelcall-batch babelcall-headers babelcall-symbols babelcall-wire)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(babelcall-record ${sources})
target_link_libraries(babelcall-record PRIVATE babelcall-drain babelcall-recording ${CMAKE_DL_LIBS})
target_link_options(babelcall-record PRIVATE LINKER:--as-needed)
# It finds its libraries from its own place, wherever it is installed.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE libraries)
target_compile_definitions(babelcall-record PRIVATE BABELCALL_LIBRARIES="${libraries}/babelcall")
# Precompiled headers serve only targets that agree on -fPIC.
target_compile_options(babelcall-record PRIVATE -fPIC)
set_target_properties(babelcall-record PROPERTIES
  POSITION_INDEPENDENT_CODE OFF
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(babelcall-record babelcall-preload babelcall-preload-waits)
install(TARGETS babelcall-record RUNTIME COMPONENT record)

foreach(target babelcall-drain babelcall-record)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BABELCALL_UNITY_BUILD}
                                             UNITY_BUILD_BATCH_SIZE 0)
  target_precompile_headers(${target} REUSE_FROM babelcall-base)
endforeach()
