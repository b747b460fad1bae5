if(NOT BABELCALL_BUILD_PROVIDER)
  return()
endif()
find_package(Threads REQUIRED)

# The programs that tests/e2e records.
foreach(source stepper.c workload.cpp)
  cmake_path(GET source STEM name)
  add_executable(provider-${name} programs/${source})
  set_target_properties(provider-${name} PROPERTIES OUTPUT_NAME ${name})
  target_link_libraries(provider-${name} PRIVATE babelcall::ust Threads::Threads)
endforeach()
