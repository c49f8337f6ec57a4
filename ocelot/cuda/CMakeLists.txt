include(CudaLibraries)

ocelot_cuda_api(driver API driver INCLUDE ${OCELOT_CUDA_INCLUDE_DIR})
ocelot_cuda_api(runtime API runtime INCLUDE ${OCELOT_CUDA_INCLUDE_DIR})
ocelot_cuda_major_version(major ${OCELOT_CUDA_INCLUDE_DIR})

# To link in place of NVIDIA's libraries.
ocelot_cuda_library(libocelot NAME ocelot APIS driver runtime EXPORTS "cu*" "__cuda*")

# To be found in place of them, by programs under `ocelot run` alone.
ocelot_cuda_library(ocelot-libcuda NAME cuda STAND_IN 1 APIS driver EXPORTS "cu[A-Z]*")
ocelot_cuda_library(ocelot-libcudart NAME cudart STAND_IN ${major} APIS driver runtime
  EXPORTS "cuda*" "__cuda*" SYMBOL_VERSION libcudart.so.${major})
