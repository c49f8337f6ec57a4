ocelot_cuda_program(attached SOURCE attached.cu CUDART none OPTIONS $<TARGET_LINKER_FILE:libocelot>)
ocelot_cuda_program(busy SOURCE busy.cu OPTIONS -lineinfo -rdc=true)

add_library(hook_log MODULE hook_log.cpp)
target_include_directories(hook_log PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(hook_log PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

list(JOIN devices " " device_names)
set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} DEVICES=${device_names})
foreach(topic metrics files programs block_counts)
  ocelot_test(tracing.${topic}
    COMMAND ${check} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_${topic}.py)
endforeach()

# `scripts/test --readers` makes this environment.
add_test(NAME tracing.readers CONFIGURATIONS Readers
  COMMAND ${check} ${PROJECT_SOURCE_DIR}/.deps/readers/bin/python -B
          ${CMAKE_CURRENT_SOURCE_DIR}/check_readers.py)
set_tests_properties(tracing.readers PROPERTIES LABELS readers TIMEOUT 900)
