ocelot_cuda_program(device_runtime SOURCE device_runtime.cu OPTIONS -rdc=true -lcudadevrt)

foreach(device IN LISTS devices)
  foreach(case order chain fan wait memory errors queries fault)
    ocelot_test(dynamic_parallelism.${case}.${device}
      COMMAND ${ocelot} run --device ${device} -- ./device_runtime ${case})
  endforeach()
endforeach()
