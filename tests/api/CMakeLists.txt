# Named in OPTIONS, a library is built first but does not make nvcc run again whenever it changes.
foreach(name bad_input behaviour)
  ocelot_cuda_program(${name} SOURCE ${name}.cu OPTIONS $<TARGET_LINKER_FILE:ocelot-libcuda>)
endforeach()

ocelot_cuda_major_version(major ${OCELOT_CUDA_INCLUDE_DIR})
set(nvidia_cudart ${OCELOT_NVIDIA_CUDART_${major}})
cmake_path(GET nvidia_cudart PARENT_PATH toolkit_libraries)
# nvcc hands the value of -Xlinker to a shell as it is.
string(REPLACE " " "\\ " toolkit_libraries "${toolkit_libraries}")
ocelot_cuda_program(hello_linked SOURCE hello.cu CUDART none
  OPTIONS $<TARGET_LINKER_FILE:libocelot>)
ocelot_cuda_program(hello_sass SOURCE hello.cu TARGETS -gencode=arch=compute_80,code=sm_80)
ocelot_cuda_program(hello_rpath SOURCE hello.cu
  OPTIONS -Xlinker=--disable-new-dtags,-rpath,${toolkit_libraries})

set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR})
set(script ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check)
ocelot_test(api.command COMMAND ${check} ${script} Command)
foreach(device IN LISTS devices)
  ocelot_test(api.bad_input.${device} COMMAND ${check} DEVICE=${device} ${script} BadInput)
  ocelot_test(api.behaviour.${device} COMMAND ${check} DEVICE=${device} ${script} Behaviour)
  ocelot_test(api.ulimit.${device}
    SKIP_UNDER address thread BECAUSE "the sanitizer does not fit under the cap"
    COMMAND ${check} DEVICE=${device} ${script} Capped)
endforeach()
