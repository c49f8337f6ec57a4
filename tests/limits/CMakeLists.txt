ocelot_cuda_program(limited SOURCE program.cu OPTIONS -lineinfo)

foreach(device IN LISTS devices)
  set(check ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check ${ocelot} ./limited ${device})
  ocelot_test(limits.${device} COMMAND ${check} Time Memory Cores)
  ocelot_test(limits.ulimit.${device} ${no_room_for_sanitizer} COMMAND ${check} Caps)
endforeach()
