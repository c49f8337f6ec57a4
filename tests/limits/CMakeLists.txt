ocelot_cuda_program(limited SOURCE program.cu OPTIONS -lineinfo)

foreach(device IN LISTS devices)
  ocelot_test(limits.${device} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check
                                       ${ocelot} ./limited ${device})
endforeach()
