set(fuzz ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz)
file(GLOB cases CONFIGURE_DEPENDS cases/*)

foreach(device IN LISTS devices)
  foreach(file IN LISTS cases)
    cmake_path(GET file STEM name)
    ocelot_test(fuzz.${name}.${device}
                COMMAND ${fuzz} replay --ocelot ${ocelot} --device ${device} ${file})
  endforeach()
endforeach()

# Each kernel against itself after a random list of passes.
set(orders ${fuzz} run --ocelot ${ocelot} --device emulator --passes random
    --failures ${CMAKE_CURRENT_BINARY_DIR}/failures)
ocelot_test(fuzz.passes COMMAND ${orders} 10000:10150)
ocelot_test(fuzz.passes.ptxas COMMAND ${orders} --ptxas ${OCELOT_PTXAS} 10150:10180)
ocelot_test(fuzz.passes.long LONG COMMAND ${orders} --ptxas ${OCELOT_PTXAS} 10180:14000)

if(OCELOT_JIT)
  # These seeds follow those of the kernels recorded on a GPU.
  set(compare ${fuzz} run --ocelot ${ocelot} --failures ${CMAKE_CURRENT_BINARY_DIR}/failures)
  ocelot_test(fuzz.quick COMMAND ${compare} 1000:1200)
  ocelot_test(fuzz.unchecked_addresses COMMAND ${compare} 800:900
              PROPERTIES ENVIRONMENT OCELOT_HOST_POINTERS=true)
  ocelot_test(fuzz.long LONG COMMAND ${compare} 1200:6000)
endif()
