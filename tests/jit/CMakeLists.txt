ocelot_test(jit.cache COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_cache
                              ${ocelot} ${PROJECT_BINARY_DIR}/examples/matrix_product 32)

ocelot_cuda_program(explained SOURCE explained.cu OPTIONS -lineinfo)
ocelot_cuda_program(large_output SOURCE large_output.cu)
ocelot_test(jit.explain COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check_explain
                                ${ocelot} ./explained ./large_output)

# The other tests use the host's own level of vector instructions.
foreach(level sse4 avx2 avx512)
  set(at_level ${CMAKE_CURRENT_SOURCE_DIR}/at_level ${level})
  set(skipped PROPERTIES SKIP_RETURN_CODE 77)
  set(forms ${at_level} ${ocelot} run --device cpu -- ${Python3_EXECUTABLE}
            ${PROJECT_SOURCE_DIR}/tests/hardware/instructions/replay)
  ocelot_test(simd.${level}.instructions.sample COMMAND ${forms} --sample 400 ${skipped})
  ocelot_test(simd.${level}.instructions LONG COMMAND ${forms} ${skipped})
  ocelot_test(simd.${level}.fuzz
    COMMAND ${at_level} ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/fuzz/fuzz run
            --ocelot ${ocelot} --failures ${CMAKE_CURRENT_BINARY_DIR}/failures-${level} 900:1000
    ${skipped})
endforeach()
