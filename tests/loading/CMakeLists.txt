list(JOIN devices , device_list)

# Adds NAME, which runs some tests of the script `check` on programs built by that nvcc.
function(ocelot_loading_test name nvcc tests)
  cmake_parse_arguments(PARSE_ARGV 3 ARG "COMPATIBILITY" "NVIDIA_LIBRARY" "")
  if(ARG_COMPATIBILITY)
    set(tier COMPATIBILITY)
  endif()
  ocelot_test(${name} ${tier} ${ARG_UNPARSED_ARGUMENTS}
    COMMAND ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} NVCC=${nvcc}
            DEVICES=${device_list} NVIDIA_LIBRARY=${ARG_NVIDIA_LIBRARY}
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check ${tests}
    PROPERTIES SKIP_REGULAR_EXPRESSION "OK .skipped=")
endfunction()

foreach(group Programs Libraries Images Nvrtc Project Doctor)
  string(TOLOWER ${group} name)
  ocelot_loading_test(loading.${name} ${OCELOT_NVCC} ${group})
  if(OCELOT_NVCC12)
    ocelot_loading_test(cuda12.loading.${name} ${OCELOT_NVCC12} ${group} COMPATIBILITY)
  endif()
endforeach()
ocelot_loading_test(loading.footprint ${OCELOT_NVCC} Footprint SKIP_UNDER address thread
                    BECAUSE "the sanitizer brings an allocator and libraries of its own")

ocelot_loading_test(exports.libcuda ${OCELOT_NVCC} Exports.test_driver)
ocelot_loading_test(exports.libcudart13 ${OCELOT_NVCC} Exports.test_runtime
                    NVIDIA_LIBRARY ${OCELOT_NVIDIA_CUDART_13})
if(OCELOT_NVCC12)
  ocelot_loading_test(cuda12.exports.libcuda ${OCELOT_NVCC12} Exports.test_driver COMPATIBILITY)
endif()

if(NOT TARGET ocelot-libcudart12)
  foreach(name exports.libcudart12 runtime12 api_support_page)
    ocelot_skipped_test(${name} "libcudart.so.12 is not built")
  endforeach()
  return()
endif()

ocelot_loading_test(exports.libcudart12 ${OCELOT_NVCC} Exports.test_runtime
                    NVIDIA_LIBRARY ${OCELOT_NVIDIA_CUDART_12})

add_executable(runtime12-tests runtime12_test.cpp)
target_include_directories(runtime12-tests SYSTEM PRIVATE
  ${OCELOT_CUDA12_INCLUDE_DIR} ${OCELOT_CUDA_INCLUDE_DIR})
target_compile_options(runtime12-tests PRIVATE -O0 -Wno-deprecated-declarations)
target_link_libraries(runtime12-tests PRIVATE ocelot-options ocelot-libcudart12 GTest::gtest_main)
set_target_properties(runtime12-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
ocelot_test(runtime12 COMMAND ${ocelot} run -- $<TARGET_FILE:runtime12-tests>)

set(page ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/lib/api_support.py
    ${PROJECT_BINARY_DIR}/ocelot/cuda ${PROJECT_SOURCE_DIR}/docs/api-support.md)
ocelot_test(api_support_page COMMAND ${page} --check)
add_custom_target(update-api-support COMMAND ${page} VERBATIM)
add_dependencies(update-api-support
  ocelot-driver-exports ocelot-runtime-exports ocelot-runtime12-exports)
