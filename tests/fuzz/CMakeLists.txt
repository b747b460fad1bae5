add_custom_target(fuzzers)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE babelcall-analysis babelcall-austin_text
                        babelcall-batch babelcall-drain babelcall-mojo babelcall-ouroboros)
  # The tables of events spell out records, and need no Babeltrace.
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/common)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
