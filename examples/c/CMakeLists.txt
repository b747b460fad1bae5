cmake_minimum_required(VERSION 3.16)
project(gcd LANGUAGES C)

find_package(babelcall REQUIRED)

add_executable(gcd gcd.c)
target_link_libraries(gcd PRIVATE babelcall::ust)
