add_library(bench-harness STATIC main.cpp workload.cpp)
target_link_libraries(bench-harness PUBLIC ocelot-options)

ocelot_cuda_program(bench-cuda SOURCE cuda_backend.cu LINK bench-harness)

find_package(OpenCL QUIET)
find_file(OCELOT_OPENCL_BINDINGS CL/opencl.hpp)
if(OpenCL_FOUND AND OCELOT_OPENCL_BINDINGS)
  add_executable(bench-opencl EXCLUDE_FROM_ALL opencl_backend.cpp)
  target_compile_definitions(bench-opencl PRIVATE OCELOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(bench-opencl PRIVATE bench-harness OpenCL::OpenCL)
  set_target_properties(bench-opencl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
