find_package(Threads REQUIRED)
pkg_check_modules(BABELCALL_LTTNG_UST REQUIRED IMPORTED_TARGET lttng-ust>=2.13)

# The library is plain C, so that a C program needs no C++ runtime to be traced.
add_library(babelcall-ust SHARED
  src/batch.c src/batching.c src/call.c src/clock.c src/cursor.c src/descriptors.c src/flusher.c
  src/fork.c src/format.c src/function_records.c src/identity.c src/loader.c src/mark_records.c
  src/objects.c src/rcu_readers.c src/signal_handler.c src/signature.c src/spool.c src/switches.c
  src/text.c src/thread_storage.c src/threads.c src/tracepoints.c)
add_library(babelcall::ust ALIAS babelcall-ust)

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/babelcall-ust.map)
set_target_properties(babelcall-ust PROPERTIES
  EXPORT_NAME ust
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${version_script})
target_compile_definitions(babelcall-ust PRIVATE _GNU_SOURCE)
target_compile_options(babelcall-ust PRIVATE -fno-plt -fasynchronous-unwind-tables)
target_include_directories(babelcall-ust
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
# Link-time optimisation would change the order of its destructors.
set_source_files_properties(src/batching.c PROPERTIES COMPILE_OPTIONS -fno-lto)
if(BABELCALL_SANITIZERS MATCHES undefined)
  # LTTng-UST allocates its RCU readers with less alignment than it declares.
  set_source_files_properties(src/call.c src/rcu_readers.c
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
# LTTng-UST's pkg-config file leaves out the library that attaches probes.
find_library(BABELCALL_LTTNG_UST_TRACEPOINT lttng-ust-tracepoint
             HINTS ${BABELCALL_LTTNG_UST_LIBDIR} REQUIRED)
target_link_libraries(babelcall-ust PRIVATE
  PkgConfig::BABELCALL_LTTNG_UST ${BABELCALL_LTTNG_UST_TRACEPOINT} Threads::Threads)
# LTTng-UST cannot safely unload a provider that a recording uses, hence nodelete.
target_link_options(babelcall-ust PRIVATE
  LINKER:--version-script=${version_script} LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

add_library(babelcall-functions SHARED src/functions.c)
set_target_properties(babelcall-functions PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  INSTALL_RPATH $ORIGIN)
target_compile_definitions(babelcall-functions PRIVATE _GNU_SOURCE)
# Its dlopen() needs a tail call in every build.
target_compile_options(babelcall-functions PRIVATE -fno-plt -O2)
target_link_libraries(babelcall-functions PRIVATE babelcall-ust ${CMAKE_DL_LIBS})

add_executable(babelcall-collect src/batch.c src/clock.c src/collect.c src/spool.c src/threads.c)
set_target_properties(babelcall-collect PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/babelcall)
target_compile_definitions(babelcall-collect PRIVATE _GNU_SOURCE)
target_include_directories(babelcall-collect PRIVATE src)
target_link_libraries(babelcall-collect PRIVATE PkgConfig::BABELCALL_LTTNG_UST)

# It looks for those two beside its own directory.
configure_file(babelcall-record ${PROJECT_BINARY_DIR}/bin/babelcall-record COPYONLY)

install(TARGETS babelcall-collect RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/babelcall
        COMPONENT ust)
install(TARGETS babelcall-functions LIBRARY COMPONENT ust NAMELINK_SKIP)
install(TARGETS babelcall-ust EXPORT babelcall
        LIBRARY COMPONENT ust NAMELINK_COMPONENT ust-dev)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT ust-dev)
install(PROGRAMS babelcall-record TYPE BIN COMPONENT record)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/babelcall)
write_basic_package_version_file(babelcall-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT babelcall NAMESPACE babelcall:: FILE babelcall-targets.cmake
        DESTINATION ${package_dir} COMPONENT ust-dev)
install(FILES babelcall-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/babelcall-config-version.cmake
        DESTINATION ${package_dir} COMPONENT ust-dev)

configure_file(install-pkg-config.cmake.in install-pkg-config.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-pkg-config.cmake COMPONENT ust-dev)
