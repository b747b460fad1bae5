add_subdirectory(lttng-ust)
if(NOT BABELCALL_BUILD_PLUGINS)
  return()
endif()

add_custom_target(babelcall-plugins)

configure_file(plugin-directory.cmake.in plugin-directory.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/plugin-directory.cmake COMPONENT plugins)

# One Babeltrace plugin per folder. The arguments are what it links with.
function(babelcall_add_plugin name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  set(target babeltrace-plugin-${name})
  add_library(${target} MODULE ${sources})
  add_dependencies(babelcall-plugins ${target})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    UNITY_BUILD ${BABELCALL_UNITY_BUILD}
    UNITY_BUILD_MODE GROUP
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/babeltrace2/plugins)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  target_include_directories(${target} PRIVATE ${name})
  target_compile_definitions(${target} PRIVATE
    BABELCALL_VERSION_MAJOR=${PROJECT_VERSION_MAJOR}
    BABELCALL_VERSION_MINOR=${PROJECT_VERSION_MINOR}
    BABELCALL_VERSION_PATCH=${PROJECT_VERSION_PATCH})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_precompile_headers(${target} REUSE_FROM babelcall-base)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  # The variable is escaped so that it is read while installing.
  install(TARGETS ${target} DESTINATION "\${babelcall_plugin_dir}" COMPONENT plugins)
  include(${name}/build.cmake OPTIONAL)
endfunction()

babelcall_add_plugin(mojo babelcall-components babelcall-austin_text babelcall-mojo)
babelcall_add_plugin(ouroboros babelcall-components babelcall-ouroboros)
babelcall_add_plugin(calls babelcall-components babelcall-mojo2austin)
# It has only headers, and no CMake or pkg-config file.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
target_include_directories(babeltrace-plugin-calls SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

add_subdirectory(tracecompass)
add_subdirectory(command)
