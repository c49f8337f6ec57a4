ocelot_cuda_program(launches PREFIX capture- SOURCE launches.cu
  TARGETS -gencode=arch=compute_90,code=compute_90 OPTIONS -lineinfo)

list(JOIN devices " " device_names)
set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} DEVICES=${device_names}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
set(may_skip SKIP_REGULAR_EXPRESSION "OK .skipped=")
ocelot_test(capture.commands COMMAND ${check} Capturing Replaying Verifying SeveralDevices)
ocelot_test(capture.collisions COMMAND ${check} Collisions PROPERTIES ${may_skip})
ocelot_test(gpu.capture COMMAND ${check} OnAGpu PROPERTIES ${may_skip} RESOURCE_LOCK gpu)
