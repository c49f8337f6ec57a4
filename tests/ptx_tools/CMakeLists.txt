list(JOIN devices , device_list)

foreach(part files analyses run)
  ocelot_test(ptx_tools.${part}
    COMMAND ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} NVCC=${OCELOT_NVCC}
            DEVICES=${device_list} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_${part}.py)
endforeach()
