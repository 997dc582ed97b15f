cmake_minimum_required(VERSION 3.18)
project(ascot LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "ascot needs GCC or Clang, for their vector extensions")
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
include_directories(src/ascot)
# GCC 12 sees uninitialised values in its own AVX-512 header.
add_compile_options(-Wall $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

find_package(Threads REQUIRED)
find_package(OpenMP)

# Everything that does not need Python, so that it can be cross-compiled and sanitised alone.
add_library(ascot_kernels STATIC src/ascot/native/isa.cc src/ascot/native/parallel.cc)
target_link_libraries(ascot_kernels PUBLIC Threads::Threads)
if(OpenMP_CXX_FOUND)
  target_link_libraries(ascot_kernels PUBLIC OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
endif()

# Each operator is compiled once per instruction set, into that set's own namespace.
file(GLOB operator_sources CONFIGURE_DEPENDS src/ascot/ops/*/cpu.cc)
function(add_instruction_set name)
  add_library(ascot_${name} OBJECT ${operator_sources} src/ascot/native/kernel_table.cc)
  target_compile_definitions(ascot_${name} PRIVATE ASCOT_ISA=${name}
                                                   ASCOT_VOCABULARY="native/simd_${name}.h")
  # These two passes reorder Philox's interleaved rounds until they spill, which costs 40%.
  target_compile_options(
    ascot_${name} PRIVATE ${ARGN} "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-fno-tree-reassoc>")
  target_sources(ascot_kernels PRIVATE $<TARGET_OBJECTS:ascot_${name}>)
endfunction()

# Ordering Philox's rounds before registers are given out saves spills, and a tenth of its time.
set_source_files_properties(
  src/ascot/ops/stateless_random_uniform/cpu.cc
  PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-fschedule-insns;-fsched-pressure>")

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" ASCOT_X86)
check_cxx_symbol_exists(__aarch64__ "" ASCOT_ARM)
add_instruction_set(scalar)
if(ASCOT_X86)
  add_instruction_set(avx2 -mavx2 -mpopcnt)
  add_instruction_set(avx512 -mavx512f -mavx512bw -mavx512vl -mavx512dq -mpopcnt)
elseif(ASCOT_ARM)
  add_instruction_set(neon)
endif()

if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
  find_package(nanobind CONFIG REQUIRED)
  nanobind_add_module(_native NOMINSIZE src/ascot/native/module.cc src/ascot/native/arrays.cc
                      src/ascot/native/calls.cc src/ascot/native/plain.cc src/ascot/native/intercept.cc)
  target_link_libraries(_native PRIVATE ascot_kernels Python::NumPy)

  # The simulated machine is a module of its own, so that `import ascot` does not load it.
  file(GLOB_RECURSE machine_sources CONFIGURE_DEPENDS src/ascot/native/machine/*.cc)
  nanobind_add_module(_machine NOMINSIZE ${machine_sources})
  # The register unit's lane loops become vector code only if they need not set errno or trap.
  file(GLOB register_sources CONFIGURE_DEPENDS src/ascot/native/registers/*.cc)
  add_library(ascot_registers STATIC ${register_sources})
  target_compile_options(ascot_registers PRIVATE -fno-math-errno -fno-trapping-math
                                                 -ffp-contract=off -fno-strict-aliasing)
  target_link_libraries(_machine PRIVATE ascot_registers Python::NumPy)
  # One unit lets the compiler inline the checks into each access, and builds in half the time.
  set_target_properties(_machine PROPERTIES CXX_STANDARD 20 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS _native _machine LIBRARY DESTINATION ascot)
endif()
