# The clients keep the code that they compile here, and not in the user's home.
set(cache ${CMAKE_CURRENT_BINARY_DIR}/cache)
set(variables XDG_CACHE_HOME=${cache} CUPY_CACHE_DIR=${cache}/cupy TRITON_CACHE_DIR=${cache}/triton)

# What the recipes in docs/clients.md set.
set(numba_variables NUMBA_CUDA_DEBUGINFO=1)
set(tinygrad_variables DEV=CUDA:PTX)
set(triton_variables OCELOT_CAPABILITY=8.0)

foreach(device IN LISTS devices)
  foreach(client cuda_core cupy mpi numba pycuda tinygrad triton)
    ocelot_test(clients.${client}.${device} CLIENTS
      COMMAND ${CMAKE_COMMAND} -E env ${variables} ${${client}_variables}
              ${ocelot} run --device ${device} -- ${CMAKE_CURRENT_SOURCE_DIR}/start ${client}
      PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
  endforeach()
endforeach()
