foreach(recording counters patterns textbook)
  string(REPLACE counters kernels name ${recording})
  ocelot_cuda_program(${name} PREFIX counters- SOURCE ${name}.cu OPTIONS -lineinfo)
  ocelot_test(counters.${name}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check ${ocelot}
            ${CMAKE_CURRENT_BINARY_DIR}/${name} ${CMAKE_CURRENT_SOURCE_DIR}/${recording}.tsv)
endforeach()
