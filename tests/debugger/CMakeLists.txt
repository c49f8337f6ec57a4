ocelot_cuda_program(debuggee SOURCE program.cu OPTIONS -lineinfo)
ocelot_cuda_program(debuggee-debug SOURCE program.cu OPTIONS -G -Xptxas --suppress-stack-size-warning)
ocelot_cuda_program(debuggee-bare SOURCE program.cu)

foreach(suite Scripts Terminals)
  string(TOLOWER ${suite} name)
  ocelot_test(debugger.${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check
                                       ${ocelot} ${CMAKE_CURRENT_BINARY_DIR} ${suite})
endforeach()
