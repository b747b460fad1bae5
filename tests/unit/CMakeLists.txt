find_package(rapidcheck REQUIRED)
find_package(simdjson REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit-tests ${sources})
target_compile_definitions(unit-tests PRIVATE BABELCALL_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(unit-tests PRIVATE babelcall-calls babelcall-ctf simdjson::simdjson rapidcheck GTest::gmock
                                         GTest::gtest_main)
gtest_discover_tests(unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
