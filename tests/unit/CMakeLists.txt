find_package(rapidcheck REQUIRED)
find_package(simdjson REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
set_target_properties(unit-tests PROPERTIES UNITY_BUILD ${BABELCALL_UNITY_BUILD}
                                            UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(unit-tests PRIVATE BABELCALL_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(unit-tests PRIVATE babelcall-analysis babelcall-austin_text
                      babelcall-ctf babelcall-events babelcall-mojo
                      babelcall-ouroboros rapidcheck GTest::gmock GTest::gtest_main)
target_include_directories(unit-tests PRIVATE .)

set(recorded ${PROJECT_SOURCE_DIR}/plugins/lttng-ust)
file(GLOB writer_sources CONFIGURE_DEPENDS ${recorded}/writer/*.c)
add_library(test-writer STATIC writer/test_writer.c ${writer_sources} ${recorded}/process/fork_word.c)
target_include_directories(test-writer PRIVATE .)
target_link_libraries(test-writer PRIVATE babelcall-headers babelcall-writer ${CMAKE_DL_LIBS})
target_link_libraries(unit-tests PRIVATE babelcall-drain test-writer)

# Optimising the tests themselves costs minutes, and gains nothing.
target_compile_options(unit-tests PRIVATE -O0)
target_precompile_headers(unit-tests PRIVATE
  <absl/container/flat_hash_map.h> <fmt/format.h> <gmock/gmock.h> <rapidcheck.h>)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
