find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# One static library per folder. The arguments are what it links with, and a folder can include
# nothing else.
function(babelcall_add_library folder)
  cmake_path(GET folder FILENAME name)
  set(target babelcall-${name})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BABELCALL_UNITY_BUILD}
                                             UNITY_BUILD_BATCH_SIZE 0)
  babelcall_expose_folder(${target} PUBLIC ${folder})
  target_link_libraries(${target} PUBLIC ${ARGN})
  if(NOT name STREQUAL base)
    target_precompile_headers(${target} REUSE_FROM babelcall-base)
  endif()
endfunction()

babelcall_add_library(base fmt::fmt Threads::Threads absl::btree absl::flat_hash_map
                      absl::flat_hash_set absl::node_hash_map absl::strings absl::time)
target_compile_options(babelcall-base PUBLIC
  # RE2 asks for this, and precompiled headers serve only targets that agree on it.
  -pthread
  # Every field of every event costs a call into Babeltrace: skip the PLT.
  -fno-plt
  # GCC takes each source of a unity build for a header.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
  # GCC otherwise uses up its budget for inlining before it reaches the smallest functions.
  $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
# Parsing these would otherwise be most of the build.
target_precompile_headers(babelcall-base PRIVATE
  <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory> <optional> <span> <string>
  <variant> <vector> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/container/node_hash_map.h> <absl/time/time.h> <fmt/core.h>)

babelcall_add_library(text babelcall-base PkgConfig::re2 PkgConfig::utf8proc)
babelcall_add_library(io babelcall-text ZLIB::ZLIB PkgConfig::zstd)
# Link-time optimisation would give each plugin its own copy of the state that they must share.
set_source_files_properties(io/progress_bar.cpp PROPERTIES
  COMPILE_OPTIONS -fno-lto SKIP_PRECOMPILE_HEADERS ON)
# LLVM's CMake package demands all of LLVM's tools, and only its demangler is needed.
find_path(LLVM_INCLUDE_DIR llvm/Demangle/ItaniumDemangle.h HINTS /usr/lib/llvm-19/include REQUIRED)
find_library(LLVM_DEMANGLE_LIBRARY LLVMDemangle HINTS ${LLVM_INCLUDE_DIR}/../lib REQUIRED)
find_library(LIBIBERTY_LIBRARY iberty REQUIRED)
babelcall_add_library(names babelcall-text ZLIB::ZLIB ${LLVM_DEMANGLE_LIBRARY} ${LIBIBERTY_LIBRARY})
target_include_directories(babelcall-names SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
target_link_options(babelcall-names INTERFACE LINKER:--exclude-libs,libLLVMDemangle.a:libiberty.a)
babelcall_add_library(model babelcall-base)
babelcall_add_library(formats/batch babelcall-model babelcall-text)
babelcall_add_library(formats/ctf babelcall-io)
babelcall_add_library(formats/recording babelcall-batch babelcall-ctf)
babelcall_add_library(symbols babelcall-io babelcall-names PkgConfig::elfutils)

# The recorder needs none of the rest.
if(NOT BABELCALL_BUILD_PLUGINS)
  return()
endif()
find_package(simdjson REQUIRED)
pkg_check_modules(babeltrace2 REQUIRED IMPORTED_TARGET GLOBAL babeltrace2>=2.0)
babelcall_add_library(formats/kinds babelcall-text)
babelcall_add_library(formats/mojo2austin babelcall-io babelcall-model)
babelcall_add_library(formats/mojo babelcall-io babelcall-kinds babelcall-model)
babelcall_add_library(formats/austin_text babelcall-mojo)
babelcall_add_library(formats/ouroboros babelcall-io babelcall-kinds babelcall-model
                      simdjson::simdjson)
babelcall_add_library(analysis babelcall-io babelcall-model babelcall-names)
babelcall_add_library(bt2 babelcall-io PkgConfig::babeltrace2)
if(babeltrace2_VERSION VERSION_GREATER_EQUAL 2.1)
  target_compile_definitions(babelcall-bt2 PUBLIC BABELCALL_BT2_HAS_MIP_1=1)
else()
  target_compile_definitions(babelcall-bt2 PUBLIC BABELCALL_BT2_HAS_MIP_1=0)
endif()
babelcall_add_library(events babelcall-bt2 babelcall-recording babelcall-symbols)
babelcall_add_library(components babelcall-analysis babelcall-ctf babelcall-events)
