ocelot_cuda_program(launches PREFIX capture- SOURCE launches.cu
  TARGETS -gencode=arch=compute_90,code=compute_90 OPTIONS -lineinfo)

list(JOIN devices " " device_names)
ocelot_test(capture.commands
  COMMAND ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} DEVICES=${device_names}
          ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check.py)
