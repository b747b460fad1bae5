if(NOT BABELCALL_BUILD_PROVIDER)
  return()
endif()

find_package(Threads REQUIRED)

# Each program is one form of add() under the same timing loop.
function(babelcall_add_call_benchmark name source)
  add_executable(call-${name} ${source} loop.c)
  set_target_properties(call-${name} PROPERTIES
    OUTPUT_NAME ${name}
    # The loop must really call add().
    INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  target_link_libraries(call-${name} PRIVATE Threads::Threads ${ARGN})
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
  ${PROJECT_SOURCE_DIR}/plugins/lttng-ust ${PROJECT_SOURCE_DIR}/plugins/lttng-ust/include)

babelcall_add_call_benchmark(for_uftrace plain.c)
target_compile_options(call-for_uftrace PRIVATE -g -pg)

babelcall_add_call_benchmark(instrumented plain.c)
target_compile_options(call-instrumented PRIVATE -finstrument-functions)
babelcall_add_call_benchmark(clock_reads clock_reads.c)
babelcall_add_call_benchmark(locking locking.c)

# It is slow to compile, so the benchmark asks for it.
add_executable(call-grep EXCLUDE_FROM_ALL grep.cpp)
set_target_properties(call-grep PROPERTIES OUTPUT_NAME grep INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
target_compile_options(call-grep PRIVATE -finstrument-functions)

if(TARGET babelcall-stubs)
  babelcall_add_call_benchmark(with_fentry plain.c -pg
    ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/babelcall/babelcall-stubs.o)
  add_dependencies(call-with_fentry babelcall-stubs)
  target_compile_options(call-with_fentry PRIVATE -g -pg -mfentry -minstrument-return=call)
  # clang-tidy knows no such option, and sees these sources in the other programs.
  set_target_properties(call-with_fentry PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
