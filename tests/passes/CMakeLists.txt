set(check ${CMAKE_COMMAND} -E env NVCC=${OCELOT_NVCC}
    LIBRARY_PATH=${OCELOT_STAND_IN_FOLDER}:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check --ocelot ${ocelot} --ptxas ${OCELOT_PTXAS}
    --cache ${OCELOT_PROGRAM_CACHE} --suites ${PROJECT_BINARY_DIR}/tests/suites)

foreach(program IN ITEMS calls goto_and_switch)
  ocelot_test(passes.kernels.${program} COMMAND ${check} --match "^kernels/${program}$"
              PROPERTIES FIXTURES_REQUIRED kernels.${program})
endforeach()
foreach(device IN LISTS devices)
  ocelot_test(passes.suites.${device}
              COMMAND ${check} --device ${device} --passes default --match "^suites/(lud|nw|srad)$")
  ocelot_test(passes.all.${device} LONG COMMAND ${check} --device ${device})
endforeach()

ocelot_test(passes.unknown_name COMMAND ${ocelot} run --passes default,dce -- echo started
            PROPERTIES PASS_REGULAR_EXPRESSION "there is no pass 'dce'" FAIL_REGULAR_EXPRESSION started)
