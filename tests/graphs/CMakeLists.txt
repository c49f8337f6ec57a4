# Each SCENARIO of these programs is a test on each device.
foreach(program graphs sharing)
  ocelot_cuda_program(${program} SOURCE ${program}.cu OPTIONS $<TARGET_LINKER_FILE:ocelot-libcuda>)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program}.cu)
  file(READ ${program}.cu text)
  ocelot_find_all(scenarios "SCENARIO\\(([A-Za-z]+)\\)" "${text}")
  foreach(device IN LISTS devices)
    foreach(scenario IN LISTS scenarios)
      ocelot_test(${program}.${scenario}.${device}
        COMMAND ${ocelot} run --device ${device} --device-count 2 -- ./${program} ${scenario})
    endforeach()
  endforeach()
endforeach()
