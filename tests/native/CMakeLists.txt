cmake_minimum_required(VERSION 3.18)
project(check_kernels LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(../.. ascot)
add_executable(check_kernels check_kernels.cc)
target_include_directories(check_kernels PRIVATE ../../src/ascot)
target_link_libraries(check_kernels PRIVATE ascot_kernels)
