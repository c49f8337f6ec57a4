set(OCELOT_PROGRAM_CACHE ${CMAKE_CURRENT_BINARY_DIR}/programs CACHE PATH
    "Where the tests keep the CUDA programs that they compile")

# Sets skip_reason_NAME for each line of the list.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS programs/unsupported.txt)
file(STRINGS programs/unsupported.txt lines REGEX "^[^#]")
foreach(line IN LISTS lines)
  string(REGEX MATCH "^([^ ]+) +(.+)" _ "${line}")
  set(skip_reason_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
endforeach()

# Sets `replay` to a command that checks one program, and adds the test TITLE.build, which compiles
# it once for all the tests that require the fixture TITLE.
function(ocelot_recorded_program title program flags)
  # NVIDIA's wheels have no libcuda.so for the programs that use the driver API to link with.
  set(replay ${CMAKE_COMMAND} -E env NVCC=${OCELOT_NVCC}
      LIBRARY_PATH=${OCELOT_STAND_IN_FOLDER}:${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  if(flags)
    list(APPEND replay "NVCC_APPEND_FLAGS=${flags}")
  endif()
  list(APPEND replay ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/programs/replay
       --cache ${OCELOT_PROGRAM_CACHE} --timeout 600 --match "^${program}$")
  ocelot_test(${title}.build COMMAND ${replay} --build-only PROPERTIES FIXTURES_SETUP ${title})
  set(replay ${replay} PARENT_SCOPE)
endfunction()

# Every recorded program, on each device, with one thread and with all cores.
file(GLOB recordings CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*/*.expected)
list(TRANSFORM recordings REPLACE "\\.expected$" "" OUTPUT_VARIABLE programs)
foreach(program IN LISTS programs)
  string(REPLACE / . title ${program})
  if(DEFINED skip_reason_${program})
    ocelot_skipped_test(${title} "${skip_reason_${program}}")
    continue()
  endif()
  ocelot_recorded_program(${title} ${program} "")
  foreach(device IN LISTS devices)
    set(run ${replay} -- ${ocelot} run --device ${device})
    ocelot_test(${title}.${device}.one_thread
                COMMAND ${run} --threads 1 -- PROPERTIES FIXTURES_REQUIRED ${title})
    ocelot_test(${title}.${device}.all_cores COMMAND ${run} -- PROPERTIES FIXTURES_REQUIRED ${title})
  endforeach()
endforeach()

# Some of them built with other flags, which must not change what they print.
function(ocelot_variant name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "NO_LAUNCHER" "FLAGS" "PROGRAMS")
  foreach(program IN LISTS ARG_PROGRAMS)
    set(title ${name}.${program})
    ocelot_recorded_program(${title} kernels/${program} "${ARG_FLAGS}")
    foreach(device IN LISTS devices)
      set(launcher ${ocelot} run --device ${device} --)
      if(ARG_NO_LAUNCHER)
        set(launcher env OCELOT_DEVICE=${device} LD_LIBRARY_PATH=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
            ${preload_sanitizer})
      endif()
      ocelot_test(${title}.${device}
                  COMMAND ${replay} -- ${launcher} PROPERTIES FIXTURES_REQUIRED ${title})
    endforeach()
  endforeach()
endfunction()

ocelot_variant(debug_build FLAGS -G
  PROGRAMS calls generic_pointers local_memory printf_formats separate_compilation warp_partial_masks)
ocelot_variant(line_info FLAGS -lineinfo PROGRAMS goto_and_switch groups_tiles virtual_calls)
ocelot_variant(fast_math FLAGS --use_fast_math PROGRAMS atomic_scopes small_floats wmma_gemm)
ocelot_variant(linked NO_LAUNCHER FLAGS "-cudart=none -locelot"
  PROGRAMS block_shapes module_variables printf_formats)
# With -cudart=none, nvcc leaves out the device link that -rdc needs.
ocelot_variant(linked NO_LAUNCHER FLAGS -locelot PROGRAMS separate_compilation)

include(runtimes.cmake)
add_subdirectory(counters)

# Instruction forms. Compiling all 5,538 takes the JIT minutes, so by default it gets a sample.
file(GLOB families CONFIGURE_DEPENDS instructions/data/*.jsonl.xz)
foreach(file IN LISTS families)
  cmake_path(GET file STEM family)
  set(forms ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/instructions/replay --family ${family})
  ocelot_test(instructions.${family}.emulator COMMAND ${ocelot} run --device emulator -- ${forms})
  ocelot_test(instructions.${family}.emulator.sse4
    COMMAND ${ocelot} run --device emulator --simd sse4 -- ${forms})
  if(OCELOT_JIT)
    set(on_cpu ${ocelot} run --device cpu -- ${forms})
    ocelot_test(instructions.${family}.cpu.sample COMMAND ${on_cpu} --sample 60)
    ocelot_test(instructions.${family}.cpu LONG COMMAND ${on_cpu})
  endif()
endforeach()
