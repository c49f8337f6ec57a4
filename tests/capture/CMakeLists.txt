ocelot_cuda_program(launches PREFIX capture- SOURCE launches.cu
  TARGETS -gencode=arch=compute_90,code=compute_90 OPTIONS -lineinfo)

list(JOIN devices " " device_names)
set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} DEVICES=${device_names}
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
set(may_skip SKIP_REGULAR_EXPRESSION "OK .skipped=")
ocelot_test(capture.commands COMMAND ${check} Capturing Replaying Verifying SeveralDevices)
set(not_under_tsan SKIP_UNDER thread BECAUSE "ThreadSanitizer has taken those addresses")
ocelot_test(capture.addresses ${not_under_tsan} COMMAND ${check} ForeignAddresses)
ocelot_test(capture.collisions ${not_under_tsan} COMMAND ${check} Collisions PROPERTIES ${may_skip})
ocelot_test(gpu.capture COMMAND ${check} OnAGpu PROPERTIES ${may_skip} RESOURCE_LOCK gpu)
