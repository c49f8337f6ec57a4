# A project that uses Ocelot:  cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(TrapZeroDivisors LANGUAGES CXX CUDA)
find_package(Ocelot 0.1 REQUIRED)

add_executable(rewrite rewrite.cpp)
target_link_libraries(rewrite PRIVATE Ocelot::compiler)

add_library(trap_zero_divisors MODULE plugin.cpp)
target_link_libraries(trap_zero_divisors PRIVATE Ocelot::compiler)

# Ocelot takes the place of NVIDIA's runtime.
add_executable(divide divide.cu)
target_link_libraries(divide PRIVATE Ocelot::ocelot)
target_compile_options(divide PRIVATE -lineinfo)
set_target_properties(divide PROPERTIES CUDA_RUNTIME_LIBRARY None)
