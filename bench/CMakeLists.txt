file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cu)
ocelot_workloads(bench ${kernels})

foreach(probe launch_costs launches long_ptx soak vector_add)
  ocelot_cuda_program(${probe} PREFIX bench- SOURCE probes/${probe}.cu)
  add_dependencies(bench-programs bench-${probe}-program)
endforeach()

add_executable(bench-pass-scaling probes/pass_scaling.cpp)
target_link_libraries(bench-pass-scaling PRIVATE ocelot-core)
set_target_properties(bench-pass-scaling PROPERTIES
  OUTPUT_NAME pass-scaling RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(bench-parse probes/parse.cpp)
target_link_libraries(bench-parse PRIVATE ocelot-core)
set_target_properties(bench-parse PROPERTIES
  OUTPUT_NAME parse RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The peers are for this machine alone, and only scripts/bench builds them.
find_package(OpenCL QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
find_package(Python3 3.11 REQUIRED)
find_file(OCELOT_OPENCL_BINDINGS CL/opencl.hpp)
if(NOT (OpenCL_FOUND AND OCELOT_OPENCL_BINDINGS AND OpenMP_CXX_FOUND))
  return()
endif()

set(peers ${CMAKE_CURRENT_SOURCE_DIR}/peers)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/peers)

# Not ocelot-options, which would keep the compiler from fusing multiplies and adds.
add_library(peer-options INTERFACE)
target_include_directories(peer-options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(peer-options INTERFACE -O3 -march=native -ffp-contract=fast)
target_link_libraries(peer-options INTERFACE OpenMP::OpenMP_CXX)

add_executable(peak EXCLUDE_FROM_ALL probes/peak.cpp)
target_link_libraries(peak PRIVATE peer-options)
add_custom_target(bench-peers)
add_dependencies(bench-peers peak)

add_library(workload-opencl STATIC EXCLUDE_FROM_ALL peers/opencl_device.cpp)
target_link_libraries(workload-opencl PRIVATE ocelot-options OpenCL::OpenCL)

file(GLOB suites CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/suites/*/*.cu)
foreach(source IN LISTS kernels suites)
  cmake_path(GET source STEM name)
  set(translation ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}.cl)
  add_custom_command(OUTPUT ${translation}
    COMMAND ${Python3_EXECUTABLE} ${peers}/to_opencl.py ${source} ${translation}
    DEPENDS ${source} ${peers}/to_opencl.py ${peers}/prelude.cl
    VERBATIM)
  set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
  add_executable(peer-${name} EXCLUDE_FROM_ALL ${source} ${translation})
  set_target_properties(peer-${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(peer-${name} PRIVATE "SHELL:-include ${peers}/cuda_in_cpp.h")
  target_link_libraries(peer-${name} PRIVATE peer-options workload-harness workload-opencl)
  add_dependencies(bench-peers peer-${name})
endforeach()
