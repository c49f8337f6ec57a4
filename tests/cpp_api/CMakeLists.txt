# A user's program: it sees the public headers alone, and is linked with -locelot.
add_executable(cpp_api-tests cpp_api_test.cpp)
target_compile_options(cpp_api-tests PRIVATE -O0 -Wall -Wextra $<$<BOOL:${OCELOT_WERROR}>:-Werror>)
target_include_directories(cpp_api-tests SYSTEM PRIVATE ${OCELOT_CUDA_INCLUDE_DIR})
target_link_libraries(cpp_api-tests PRIVATE Ocelot::ocelot GTest::gtest_main)
set_target_properties(cpp_api-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(device IN LISTS devices)
  ocelot_test(cpp_api.${device} COMMAND ${CMAKE_COMMAND} -E env OCELOT_DEVICE=${device}
    OCELOT_DEVICE_COUNT=2 OCELOT_THREADS=4 $<TARGET_FILE:cpp_api-tests> --gtest_filter=Api.*)
endforeach()
ocelot_test(cpp_api.nvidia_mock ${needs_second_ocelot}
  COMMAND ${CMAKE_COMMAND} -E env OCELOT_DEVICE=nvidia
  OCELOT_NVIDIA_DRIVER=$<TARGET_FILE:mock-driver> $<TARGET_FILE:cpp_api-tests>
  --gtest_filter=Nvidia.*:Api.LaunchesTheClassicWay:Api.RunsPassesInOrderAtTheNextLoad)
