# The recorded programs with the static runtime, and from CUDA 12.9.

# Adds PREFIX.PROGRAM.DEVICE for each device. Further arguments are for `replay`.
function(ocelot_other_runtime prefix program tier nvcc)
  string(REPLACE / . title ${prefix}.${program})
  if(DEFINED skip_reason_${program})
    ocelot_test(${title} ${tier} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${skip_reason_${program}}"
                PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
    return()
  endif()
  foreach(device IN LISTS devices)
    # The lock lets the first device's test compile the program for both.
    ocelot_test(${title}.${device} ${tier}
      COMMAND ${CMAKE_COMMAND} -E env NVCC=${nvcc} LIBRARY_PATH=${OCELOT_STAND_IN_FOLDER}
              ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/programs/replay ${ARGN}
              --cache ${OCELOT_PROGRAM_CACHE} --timeout 600 --match "^${program}$"
              -- ${ocelot} run --device ${device} --
      PROPERTIES RESOURCE_LOCK ${title})
  endforeach()
endfunction()

set(always_static api/driver_contexts api/stream_ordering api/symbols
    kernels/dynamic_parallelism kernels/module_variables kernels/separate_compilation)

foreach(program IN LISTS programs)
  if(program IN_LIST always_static)
    ocelot_other_runtime(static ${program} "" ${OCELOT_NVCC} --static)
  elseif(program MATCHES "^api/")
    ocelot_other_runtime(static ${program} COMPATIBILITY ${OCELOT_NVCC} --static)
  endif()
  if(program MATCHES "^kernels/" AND OCELOT_NVCC12)
    ocelot_other_runtime(cuda12 ${program} COMPATIBILITY ${OCELOT_NVCC12})
  endif()
endforeach()
