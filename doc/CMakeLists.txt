find_program(BABELCALL_LOWDOWN lowdown)
if(NOT BABELCALL_LOWDOWN)
  message(STATUS "lowdown was not found: the manual pages will not be built")
  return()
endif()

# Section 1 describes the recorder, section 3 the provider, and section 7 the plugins.
set(sources "")
if(BABELCALL_BUILD_PROVIDER)
  file(GLOB sources CONFIGURE_DEPENDS man/*.1.md man/*.3.md)
endif()
if(BABELCALL_BUILD_PLUGINS)
  file(GLOB plugin_sources CONFIGURE_DEPENDS man/*.7.md)
  list(APPEND sources ${plugin_sources})
endif()
set(component_of_1 record)
set(component_of_3 ust-dev)
set(component_of_7 plugins)

set(converter ${CMAKE_CURRENT_SOURCE_DIR}/man-page.cmake)
set(pages "")
foreach(source ${sources})
  cmake_path(GET source STEM LAST_ONLY name)
  string(REGEX MATCH "[0-9]$" section ${name})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${page} DEPENDS ${source} ${converter} VERBATIM
    COMMAND ${CMAKE_COMMAND} -Dlowdown=${BABELCALL_LOWDOWN} -Dversion=${PROJECT_VERSION}
            -Dsource=${source} -Dpage=${page} -P ${converter})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
          COMPONENT ${component_of_${section}})
  list(APPEND pages ${page})
endforeach()
add_custom_target(babelcall-man ALL DEPENDS ${pages})
