if(NOT BABELCALL_BUILD_PROVIDER)
  return()
endif()

# Each program is one form of add() under the same timing loop.
function(babelcall_add_call_benchmark name source)
  add_executable(call-${name} ${source} loop.c)
  set_target_properties(call-${name} PROPERTIES
    OUTPUT_NAME ${name}
    # The loop must really call add().
    INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  target_link_libraries(call-${name} PRIVATE ${ARGN})
endfunction()

babelcall_add_call_benchmark(plain plain.c)
babelcall_add_call_benchmark(traced_c traced_c.c babelcall::ust)
babelcall_add_call_benchmark(traced_cpp traced_cpp.cpp babelcall::ust)
babelcall_add_call_benchmark(wrapped_c wrapped_c.c babelcall::ust)
babelcall_add_call_benchmark(wrapped_cpp wrapped_cpp.cpp babelcall::ust)
babelcall_add_call_benchmark(file_per_record file_per_record.c)

pkg_check_modules(BENCHMARK_LTTNG_UST REQUIRED IMPORTED_TARGET lttng-ust)
babelcall_add_call_benchmark(bare_tracepoints bare_tracepoints.c PkgConfig::BENCHMARK_LTTNG_UST)
target_include_directories(call-bare_tracepoints PRIVATE
  ${PROJECT_SOURCE_DIR}/plugins/lttng-ust/src ${PROJECT_SOURCE_DIR}/plugins/lttng-ust/include)

babelcall_add_call_benchmark(for_uftrace plain.c)
target_compile_options(call-for_uftrace PRIVATE -pg)
