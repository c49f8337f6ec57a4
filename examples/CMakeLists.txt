ocelot_cuda_program(radix_sort SOURCE radix_sort.cu)
ocelot_cuda_program(matrix_product SOURCE matrix_product.cu)

add_library(example-plugin MODULE plugin.cpp)
target_include_directories(example-plugin PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(example-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME plugin LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
