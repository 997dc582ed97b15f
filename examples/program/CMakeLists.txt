cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(leaky_relu LANGUAGES ASC CXX)

add_library(leaky_relu leaky_relu.cpp)
set_source_files_properties(leaky_relu.cpp PROPERTIES LANGUAGE ASC)
target_compile_options(leaky_relu PRIVATE --npu-arch=dav-2201)
target_link_libraries(leaky_relu PRIVATE tiling_api platform)

add_executable(demo main.cpp)
target_include_directories(demo PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_libraries(demo PRIVATE leaky_relu ascendcl)
