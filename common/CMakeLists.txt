find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(babeltrace2 REQUIRED IMPORTED_TARGET GLOBAL babeltrace2>=2.0)

# One static library per folder. The arguments are what it links with.
function(babelcall_add_library folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(babelcall-${folder} STATIC ${sources})
  target_include_directories(babelcall-${folder} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  # Every field of every event costs a call into Babeltrace: skip the PLT.
  target_compile_options(babelcall-${folder} PUBLIC -fno-plt)
  # GCC otherwise uses up its budget for inlining before it reaches the smallest functions.
  target_compile_options(babelcall-${folder} PUBLIC
    $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
  target_link_libraries(babelcall-${folder} PUBLIC ${ARGN})
endfunction()

babelcall_add_library(io fmt::fmt absl::hash absl::strings absl::time ZLIB::ZLIB PkgConfig::zstd Threads::Threads)
# Link-time optimisation would give each plugin its own copy of the state that they must share.
set_source_files_properties(io/progress_bar.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)
babelcall_add_library(mojo babelcall-io absl::flat_hash_map absl::flat_hash_set absl::node_hash_map)
babelcall_add_library(ouroboros babelcall-io absl::flat_hash_map absl::flat_hash_set simdjson::simdjson)
babelcall_add_library(ctf babelcall-io absl::flat_hash_map absl::flat_hash_set)
babelcall_add_library(bt2 babelcall-io PkgConfig::babeltrace2)
if(babeltrace2_VERSION VERSION_GREATER_EQUAL 2.1)
  target_compile_definitions(babelcall-bt2 PUBLIC BABELCALL_BT2_HAS_MIP_1=1)
else()
  target_compile_definitions(babelcall-bt2 PUBLIC BABELCALL_BT2_HAS_MIP_1=0)
endif()
babelcall_add_library(calls babelcall-bt2 babelcall-mojo babelcall-ouroboros)
