# scripts/fuzz-readers builds these targets with libFuzzer. Here they replay their seeds, and the
# inputs that once failed.
add_library(fuzzer-replay OBJECT fuzzers/replay.cpp)
target_link_libraries(fuzzer-replay PUBLIC ocelot-core)
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
ocelot_test(readers.make_seeds COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-seeds ${OCELOT_NVCC} ${seeds}
            PROPERTIES FIXTURES_SETUP readers.seeds)
foreach(reader ptx fat_binary elf)
  add_executable(replay-${reader} fuzzers/${reader}.cpp)
  target_compile_options(replay-${reader} PRIVATE -O0)
  target_link_libraries(replay-${reader} PRIVATE fuzzer-replay)
  set_target_properties(replay-${reader} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  file(GLOB failed CONFIGURE_DEPENDS failed/${reader})
  ocelot_test(readers.replay.${reader} COMMAND replay-${reader} ${seeds}/${reader} ${failed}
              PROPERTIES FIXTURES_REQUIRED readers.seeds)
endforeach()
target_sources(replay-ptx PRIVATE fuzzers/ptx_mutator.cpp)

find_program(OCELOT_PTXAS ptxas REQUIRED HINTS ${OCELOT_CUDA_INCLUDE_DIR}/../bin)
set(check ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check-printing
          --ocelot ${ocelot} --ptxas ${OCELOT_PTXAS})
set(sources ${PROJECT_SOURCE_DIR}/tests)
set(built ${PROJECT_BINARY_DIR})
ocelot_test(readers.printing.seeds COMMAND ${check} ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
ocelot_test(readers.printing.sample COMMAND ${check} --sample 4
            ${sources}/hardware/instructions/data ${sources}/fuzz/cases
            ${built}/tests/suites ${built}/tests/debugger)
ocelot_test(readers.printing.same_code COMMAND ${check} --sample 3 --same-code
            ${built}/bench ${built}/tests/textures)
# The recorded programs are compiled by their own tests, and are covered as far as those have run.
ocelot_test(readers.printing.all LONG COMMAND ${check} ${sources}/hardware/instructions/data
            ${sources}/fuzz/cases ${sources}/tracing ${built}/tests ${built}/bench ${built}/examples)
