file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(babeltrace-plugin-test MODULE ${sources})
set_target_properties(babeltrace-plugin-test PROPERTIES PREFIX "")
target_compile_definitions(babeltrace-plugin-test PRIVATE
  BABELCALL_VERSION_MAJOR=0 BABELCALL_VERSION_MINOR=0 BABELCALL_VERSION_PATCH=0)
target_link_libraries(babeltrace-plugin-test PRIVATE babelcall-components babelcall-mojo babelcall-ouroboros)
target_precompile_headers(babeltrace-plugin-test REUSE_FROM babelcall-base)
