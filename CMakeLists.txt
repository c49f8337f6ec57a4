cmake_minimum_required(VERSION 3.25)
project(Ocelot VERSION 0.1.0 LANGUAGES C CXX)

option(OCELOT_JIT "Build the cpu device, which needs LLVM 19" ON)
option(OCELOT_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(OCELOT_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Components)
include(CudaPrograms)
include(Install)

# One state per process: every stand-in library and the JIT module share this one.
add_library(ocelot-core SHARED)
target_link_libraries(ocelot-core PUBLIC ocelot-options)
# It stays loaded, and its static objects stay whole: see ocelot/runtime/lifetime.h.
target_link_options(ocelot-core PRIVATE LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit)

# In the order of docs/architecture.md: a folder includes only those above it.
ocelot_core_component(hydrazine)
ocelot_core_component(ocelot/ir)
ocelot_core_component(ocelot/parser LIBRARIES PkgConfig::Zstd PkgConfig::Lz4)
ocelot_core_component(ocelot/analysis)
ocelot_core_component(ocelot/transforms)
ocelot_core_component(ocelot/semantics OPTIONS -O3 -fno-math-errno -fno-trapping-math)
ocelot_core_component(ocelot/trace)
ocelot_core_component(ocelot/executive)
# The loops over lanes in these are hot, and worth unrolling.
foreach(name addresses load_store special_registers warp_access)
  set_source_files_properties(ocelot/executive/services/${name}.cpp PROPERTIES COMPILE_OPTIONS -O3)
endforeach()
ocelot_core_component(ocelot/devices/emulator)
if(OCELOT_JIT)
  add_subdirectory(ocelot/devices/cpu)
endif()
ocelot_core_component(trace-generators LIBRARIES PkgConfig::Zstd)
ocelot_core_component(ocelot/checkers LIBRARIES ocelot-backtrace)
ocelot_core_component(ocelot/debugger)
target_include_directories(ocelot-debugger SYSTEM PRIVATE ${OCELOT_LIBEDIT_INCLUDE_DIR})
ocelot_core_component(ocelot/loading)
ocelot_core_component(ocelot/runtime LIBRARIES yaml-cpp)
add_subdirectory(ocelot/api)
add_subdirectory(ocelot/cuda)
add_subdirectory(ocelot/tools)

# Everything above: what a user runs, without the examples, the benchmark and the tests.
ocelot_targets_under(product ${PROJECT_SOURCE_DIR})
add_custom_target(ocelot-product)
add_dependencies(ocelot-product ${product})
ocelot_install(${product})

if(OCELOT_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
