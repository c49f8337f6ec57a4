include(CudaLibraries)

ocelot_cuda_api(driver API driver INCLUDE ${OCELOT_CUDA_INCLUDE_DIR})
ocelot_cuda_api(runtime API runtime INCLUDE ${OCELOT_CUDA_INCLUDE_DIR})
ocelot_cuda_major_version(major ${OCELOT_CUDA_INCLUDE_DIR})

# To link in place of NVIDIA's libraries.
ocelot_cuda_library(libocelot NAME ocelot APIS driver runtime
  EXPORTS "cu*" "__cuda*" ${OCELOT_API_EXPORTS})
target_link_libraries(libocelot PRIVATE ocelot-api)

# To be found in place of them, by programs under `ocelot run` alone.
ocelot_cuda_library(ocelot-libcuda NAME cuda STAND_IN 1 APIS driver EXPORTS "cu[A-Z]*")
# See kDriverAlias in loading/stand_ins.h.
file(MAKE_DIRECTORY ${OCELOT_STAND_IN_FOLDER})
file(CREATE_LINK libcuda.so.1 ${OCELOT_STAND_IN_FOLDER}/libocelot-driver.so SYMBOLIC)
if(OCELOT_INSTALL)
  install(FILES ${OCELOT_STAND_IN_FOLDER}/libocelot-driver.so DESTINATION lib/ocelot)
endif()
ocelot_cuda_library(ocelot-libcudart NAME cudart STAND_IN ${major} APIS driver runtime
  EXPORTS "cuda*" "__cuda*" SYMBOL_VERSION libcudart.so.${major})

if(OCELOT_CUDA12_INCLUDE_DIR)
  ocelot_cuda_runtime12(${OCELOT_CUDA12_INCLUDE_DIR})
  ocelot_cuda_library(ocelot-libcudart12 NAME cudart APIS driver runtime12
    EXPORTS "cuda*" "__cuda*" SYMBOL_VERSION libcudart.so.12)
  # Named outright, because the link libcudart.so is for the newer one.
  set_target_properties(ocelot-libcudart12 PROPERTIES
    SUFFIX .so.12 LIBRARY_OUTPUT_DIRECTORY ${OCELOT_STAND_IN_FOLDER})
else()
  message(NOTICE "libcudart.so.12 is left out: set OCELOT_CUDA12_INCLUDE_DIR to the headers of "
                 "CUDA 12.9, as scripts/demo and scripts/test do")
endif()

# For tinygrad, which loads a library of this name and calls one function.
add_library(ocelot-ptx-run SHARED ptx_run/ptx_run.cpp)
target_link_libraries(ocelot-ptx-run PRIVATE ocelot-options ocelot-core)
set_target_properties(ocelot-ptx-run PROPERTIES
  OUTPUT_NAME gpuocelot CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# For the timeline: NVTX loads it, and hands it the program's ranges.
if(EXISTS ${OCELOT_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h)
  add_library(ocelot-nvtx MODULE nvtx/injection.cpp)
  target_include_directories(ocelot-nvtx SYSTEM PRIVATE ${OCELOT_CUDA_INCLUDE_DIR})
  target_link_libraries(ocelot-nvtx PRIVATE ocelot-options ocelot-core)
  set_target_properties(ocelot-nvtx PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${OCELOT_STAND_IN_FOLDER} CXX_VISIBILITY_PRESET hidden)
else()
  message(NOTICE "Timelines will lack NVTX ranges: the CUDA toolkit has no nvtx3/nvToolsExt.h")
endif()
