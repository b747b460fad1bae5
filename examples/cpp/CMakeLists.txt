cmake_minimum_required(VERSION 3.16)
project(stats LANGUAGES CXX)

find_package(babelcall REQUIRED)

add_executable(stats stats.cpp)
target_compile_features(stats PRIVATE cxx_std_17)
target_link_libraries(stats PRIVATE babelcall::ust)
