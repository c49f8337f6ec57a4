ocelot_cuda_program(texture_lifetimes SOURCE texture_lifetimes.cu)

foreach(device IN LISTS devices)
  foreach(case queued destroyed beyond kind outside misaligned anisotropic)
    ocelot_test(textures.${case}.${device}
      COMMAND ${ocelot} run --device ${device} -- ./texture_lifetimes ${case})
  endforeach()
endforeach()
