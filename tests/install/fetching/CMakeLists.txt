# A project that builds Ocelot as a part of itself, from the repository at OCELOT_URL.
cmake_minimum_required(VERSION 3.25)
project(Fetching LANGUAGES CXX CUDA)

include(FetchContent)
FetchContent_Declare(ocelot GIT_REPOSITORY ${OCELOT_URL} GIT_TAG ${OCELOT_TAG})
FetchContent_MakeAvailable(ocelot)

add_executable(sum_test ${ocelot_SOURCE_DIR}/examples/ctest/sum_test.cu)
add_executable(divide ${ocelot_SOURCE_DIR}/examples/pass/divide.cu)
target_link_libraries(divide PRIVATE Ocelot::ocelot)
set_target_properties(divide PROPERTIES CUDA_RUNTIME_LIBRARY None)

enable_testing()
add_test(NAME unchanged COMMAND Ocelot::command run -- $<TARGET_FILE:sum_test>)
add_test(NAME linked COMMAND divide)
