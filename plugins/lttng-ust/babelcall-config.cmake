include("${CMAKE_CURRENT_LIST_DIR}/babelcall-targets.cmake")
