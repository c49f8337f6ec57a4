add_library(workload-harness STATIC harness/main.cpp)
target_link_libraries(workload-harness PRIVATE ocelot-options)

add_library(workload-cuda STATIC harness/cuda_device.cpp)
target_include_directories(workload-cuda SYSTEM PRIVATE ${OCELOT_CUDA_INCLUDE_DIR})
target_link_libraries(workload-cuda PRIVATE ocelot-options)
set_target_properties(workload-harness workload-cuda PROPERTIES OCELOT_UNSANITIZED ON)

file(GLOB sources CONFIGURE_DEPENDS */*.cu)
ocelot_workloads(suites ${sources})

foreach(device IN LISTS devices)
  ocelot_test(suites.${device}
    COMMAND ${ocelot} suite ${CMAKE_CURRENT_SOURCE_DIR} --device ${device})
endforeach()
