if(NOT BABELCALL_BUILD_PROVIDER)
  return()
endif()
find_package(Threads REQUIRED)

# The programs that tests/e2e records.
foreach(source forker.c stepper.c workload.cpp)
  cmake_path(GET source STEM name)
  add_executable(provider-${name} programs/${source})
  set_target_properties(provider-${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(provider-${name} PRIVATE babelcall::ust Threads::Threads)
endforeach()

# The host gets the provider only through its plugin.
add_library(provider-signal_plugin MODULE programs/signal_plugin.c)
add_executable(provider-signal_host programs/signal_host.c)
set_target_properties(provider-signal_plugin PROPERTIES OUTPUT_NAME signal_plugin PREFIX "")
set_target_properties(provider-signal_host PROPERTIES OUTPUT_NAME signal_host)
target_link_libraries(provider-signal_plugin PRIVATE babelcall::ust)
target_link_libraries(provider-signal_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# tests/e2e builds these for itself. Here they are only compiled, which lets the linters see them.
set(examples ${PROJECT_SOURCE_DIR}/examples)
set(e2e ${PROJECT_SOURCE_DIR}/tests/e2e/programs)
add_library(provider-standalone OBJECT
  programs/batched.c programs/instrumented.cpp programs/names.cpp
  ${e2e}/function_edges.cpp ${e2e}/function_marks.cpp ${e2e}/function_plugin.c ${e2e}/function_steps.c
  ${e2e}/function_jumps.c
  ${examples}/c/gcd.c ${examples}/cpp/stats.cpp ${examples}/one-timeline/primes.c)
target_link_libraries(provider-standalone PRIVATE babelcall::ust)

add_executable(provider-tests
  allocations.cpp c_functions.c c_interface_test.cpp call_test.cpp capture.cpp render_test.cpp
  text_test.cpp transparency_test.cpp wrapped_test.cpp)
# Optimising the tests would take longer than running them.
set_target_properties(provider-tests PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
target_compile_options(provider-tests PRIVATE -O1)
if(BABELCALL_SANITIZERS MATCHES address)
  target_compile_definitions(provider-tests PRIVATE BABELCALL_TEST_ASAN)
endif()
pkg_check_modules(TESTED_LTTNG_UST REQUIRED IMPORTED_TARGET lttng-ust)
target_link_libraries(provider-tests PRIVATE
  babelcall::ust GTest::gtest_main PkgConfig::TESTED_LTTNG_UST lttng-ust-tracepoint)

add_test(NAME provider COMMAND provider-tests)
# With no LTTNG_HOME of its own, the program would register with the user's session daemon.
set_tests_properties(provider PROPERTIES ENVIRONMENT LTTNG_HOME=${CMAKE_CURRENT_BINARY_DIR})
