# A project with a test, which knows nothing of Ocelot. One setting makes it pass without a GPU:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/Ocelot/RunTestsOnOcelot.cmake
#   cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(Sum LANGUAGES CUDA)

add_executable(sum_test sum_test.cu)

enable_testing()
add_test(NAME sum COMMAND sum_test)
