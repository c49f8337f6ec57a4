ocelot_cuda_program(radix_sort SOURCE radix_sort.cu)
ocelot_cuda_program(matrix_product SOURCE matrix_product.cu)
