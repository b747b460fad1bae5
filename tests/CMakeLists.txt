find_package(GTest REQUIRED)

if(BABELCALL_BUILD_PLUGINS)
  add_subdirectory(unit)
  add_subdirectory(plugin)
endif()
add_subdirectory(provider)
add_subdirectory(benchmark)

# The end-to-end tests learn from this file how to load instrumented plugins into babeltrace2.
set(preload "")
if(BABELCALL_SANITIZERS MATCHES "(a)ddress|(t)hread")
  # ASan intercepts __cxa_throw only if the C++ library is there at start-up.
  foreach(library lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so libstdc++.so)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload "${path} ")
  endforeach()
endif()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/preload.txt "${preload}")
