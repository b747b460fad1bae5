find_package(Threads REQUIRED)

set(private_dir ${CMAKE_INSTALL_LIBDIR}/babelcall)
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/babelcall-ust.map)
set(soname libbabelcall-ust.so.0)

# Each folder is a target, and can include only those that it links with.
function(babelcall_add_folder folder)
  add_library(babelcall-${folder} INTERFACE)
  babelcall_expose_folder(babelcall-${folder} INTERFACE ${folder})
  target_link_libraries(babelcall-${folder} INTERFACE ${ARGN})
endfunction()

add_library(babelcall-headers INTERFACE)
target_include_directories(babelcall-headers INTERFACE include)
target_compile_definitions(babelcall-headers INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
babelcall_add_folder(wire)
babelcall_add_folder(process)
babelcall_add_folder(values babelcall-headers)
babelcall_add_folder(writer babelcall-process babelcall-wire)
babelcall_add_folder(hooks babelcall-values babelcall-writer)
babelcall_add_folder(python babelcall-hooks)
babelcall_add_folder(waits babelcall-hooks)
babelcall_add_folder(provider babelcall-process babelcall-values babelcall-wire)
file(GLOB shared_sources CONFIGURE_DEPENDS process/*.c values/*.c)

# What babelcall-record preloads. It needs only a C compiler, so it can be cross-built alone.
function(babelcall_add_preload target)
  file(GLOB sources CONFIGURE_DEPENDS hooks/*.c python/*.c writer/*.c ${ARGN})
  add_library(${target} MODULE ${sources} ${shared_sources})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_dir}
    LINK_DEPENDS ${version_script}
    # Its assembler refers to its C.
    INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
  target_link_libraries(${target} PRIVATE babelcall-python Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_definitions(${target} PRIVATE PROVIDER_SONAME="${soname}")
  target_compile_options(${target} PRIVATE
    # Some hooks must end in a jump, in every build.
    -O2
    -fno-plt -fasynchronous-unwind-tables -ftls-model=initial-exec
    # musl refuses a library that needs glibc's loader, or its checking functions.
    -fno-stack-protector -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE
    # Its loops must not become calls, which a sanitizer in the program would check.
    -fno-builtin
    # Records are arrays of words, and are filled through structures.
    -fno-strict-aliasing)
  target_link_options(${target} PRIVATE
    LINKER:-soname,${soname} LINKER:--version-script=${version_script} LINKER:-Bsymbolic-functions
    LINKER:-z,nodelete LINKER:-z,now LINKER:--as-needed)
  if(BABELCALL_IS_X86_64)
    # A prefetch for writing, which older processors ignore.
    target_compile_options(${target} PRIVATE -mprfchw)
  endif()
  # A sanitizer's runtime must start before the code that it checks.
  if(NOT BABELCALL_SANITIZERS)
    target_link_options(${target} PRIVATE LINKER:-z,initfirst)
  endif()
  install(TARGETS ${target} LIBRARY DESTINATION ${private_dir} COMPONENT record)
endfunction()

if(PROJECT_IS_TOP_LEVEL OR BABELCALL_BUILD_RECORDER)
  set_source_files_properties(hooks/libraries.c hooks/settings.c hooks/borrowed_memory.c
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  include(CheckSymbolExists)
  check_symbol_exists(__x86_64__ "" BABELCALL_IS_X86_64)
  babelcall_add_preload(babelcall-preload)
  babelcall_add_preload(babelcall-preload-waits waits/*.c)
  target_link_libraries(babelcall-preload-waits PRIVATE babelcall-waits)
endif()

if(TARGET babelcall-preload AND BABELCALL_IS_X86_64)
  # These run while a function's arguments and result are still in their registers.
  set_source_files_properties(hooks/frames.c hooks/tail_calls.c writer/system.c
                              PROPERTIES COMPILE_OPTIONS "-mgeneral-regs-only;-fno-sanitize=all")
  # Users' programs link with this object, so it gets none of our build's flags.
  set(stubs ${PROJECT_BINARY_DIR}/${private_dir}/babelcall-stubs.o)
  add_custom_command(OUTPUT ${stubs} DEPENDS stubs/stubs.c
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/${private_dir}
    COMMAND ${CMAKE_C_COMPILER} -fcf-protection -c ${CMAKE_CURRENT_SOURCE_DIR}/stubs/stubs.c -o ${stubs})
  add_custom_target(babelcall-stubs DEPENDS ${stubs})
  add_dependencies(babelcall-preload babelcall-stubs)
  install(FILES ${stubs} DESTINATION ${private_dir} COMPONENT record)
endif()

if(BABELCALL_BUILD_RECORDER)
  add_subdirectory(record)
endif()
if(NOT BABELCALL_BUILD_PROVIDER)
  return()
endif()

pkg_check_modules(BABELCALL_LTTNG_UST REQUIRED IMPORTED_TARGET lttng-ust>=2.13)

# The library is plain C, so that a C program needs no C++ runtime to be traced.
add_library(babelcall-ust SHARED ${shared_sources}
  provider/call.c provider/fork.c provider/identity.c provider/main_thread.c
  provider/thread_storage.c provider/tracepoints.c)
add_library(babelcall::ust ALIAS babelcall-ust)
set_target_properties(babelcall-ust PROPERTIES
  EXPORT_NAME ust
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${version_script})
target_compile_options(babelcall-ust PRIVATE -fno-plt -fasynchronous-unwind-tables)
target_include_directories(babelcall-ust
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
if(BABELCALL_SANITIZERS MATCHES undefined)
  # LTTng-UST allocates its RCU readers with less alignment than it declares.
  set_source_files_properties(provider/call.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=alignment)
endif()
target_link_libraries(babelcall-ust PRIVATE $<BUILD_INTERFACE:babelcall-provider>
  PkgConfig::BABELCALL_LTTNG_UST Threads::Threads)
# LTTng-UST cannot safely unload a provider that a recording uses, hence nodelete.
target_link_options(babelcall-ust PRIVATE
  LINKER:--version-script=${version_script} LINKER:-z,nodelete LINKER:-Bsymbolic-functions)

if(BABELCALL_BUILD_RECORDER)
  add_library(babelcall-lttng MODULE provider/batch_sender.c)
  set_target_properties(babelcall-lttng PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_dir})
  target_link_libraries(babelcall-lttng PRIVATE babelcall-provider PkgConfig::BABELCALL_LTTNG_UST)
  install(TARGETS babelcall-lttng LIBRARY DESTINATION ${private_dir} COMPONENT record)
endif()

install(TARGETS babelcall-ust EXPORT babelcall
        LIBRARY COMPONENT ust NAMELINK_COMPONENT ust-dev)
install(DIRECTORY include/ TYPE INCLUDE COMPONENT ust-dev)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/babelcall)
write_basic_package_version_file(babelcall-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT babelcall NAMESPACE babelcall:: FILE babelcall-targets.cmake
        DESTINATION ${package_dir} COMPONENT ust-dev)
install(FILES babelcall-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/babelcall-config-version.cmake
        DESTINATION ${package_dir} COMPONENT ust-dev)

configure_file(install-pkg-config.cmake.in install-pkg-config.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install-pkg-config.cmake COMPONENT ust-dev)
