ocelot_cuda_program(limited SOURCE program.cu OPTIONS -lineinfo)

foreach(device IN LISTS devices)
  set(check ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check ${ocelot} ./limited ${device})
  ocelot_test(limits.${device} COMMAND ${check} Time Memory Cores)
  ocelot_test(limits.ulimit.${device}
    SKIP_UNDER address thread undefined BECAUSE "a sanitized build does not fit under the caps"
    COMMAND ${check} Caps)
endforeach()
