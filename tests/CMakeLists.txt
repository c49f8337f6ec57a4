find_package(GTest REQUIRED)
include(GoogleTest)

# tests/unit/NAME/ is the GoogleTest program NAME-tests.
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true ${CMAKE_CURRENT_SOURCE_DIR}/unit/*)
foreach(folder IN LISTS unit_folders)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}-tests ${sources})
  # Test bodies gain nothing from optimisation, and compile three times as fast without it.
  target_compile_options(${name}-tests PRIVATE -O0)
  target_link_libraries(${name}-tests PRIVATE ocelot-core GTest::gmock GTest::gtest_main)
  set_target_properties(${name}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}-tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endforeach()
foreach(tests capture-tests ir-tests runtime-tests)
  target_compile_definitions(${tests} PRIVATE OCELOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endforeach()

find_package(Python3 3.11 REQUIRED)
set(ocelot ${PROJECT_BINARY_DIR}/bin/ocelot)
set(devices emulator)
if(OCELOT_JIT)
  list(APPEND devices cpu)
endif()

# For a program that loads Ocelot without `ocelot run`, as in `env ${preload_sanitizer} PROGRAM`.
if(OCELOT_SANITIZER_RUNTIME)
  set(preload_sanitizer LD_PRELOAD=${OCELOT_SANITIZER_RUNTIME})
endif()
set(needs_second_ocelot SKIP_UNDER address thread
    BECAUSE "the mock driver is a second copy of Ocelot, and a process can hold only one sanitizer")

# ocelot_test(NAME [LONG|COMPATIBILITY|CLIENTS] [SKIP_UNDER sanitizer... BECAUSE text]
#             COMMAND word... [PROPERTIES ...])
#
# A LONG test runs only under `ctest -C Long`, and the others under `-C Compatibility` and
# `-C Clients`. A sanitizer is named as in OCELOT_SANITIZER.
function(ocelot_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "LONG;COMPATIBILITY;CLIENTS" BECAUSE "SKIP_UNDER;COMMAND;PROPERTIES")
  if(OCELOT_SANITIZER AND OCELOT_SANITIZER IN_LIST ARG_SKIP_UNDER)
    ocelot_skipped_test(${name} "${ARG_BECAUSE}")
    return()
  endif()
  if(ARG_LONG)
    add_test(NAME ${name} COMMAND ${ARG_COMMAND} CONFIGURATIONS Long)
    set_tests_properties(${name} PROPERTIES TIMEOUT 7200 LABELS long ${ARG_PROPERTIES})
  elseif(ARG_COMPATIBILITY)
    add_test(NAME ${name} COMMAND ${ARG_COMMAND} CONFIGURATIONS Compatibility)
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS compatibility ${ARG_PROPERTIES})
  elseif(ARG_CLIENTS)
    add_test(NAME ${name} COMMAND ${ARG_COMMAND} CONFIGURATIONS Clients)
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800 LABELS clients ${ARG_PROPERTIES})
  else()
    add_test(NAME ${name} COMMAND ${ARG_COMMAND})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 ${ARG_PROPERTIES})
  endif()
  # Tests share compiled kernels with each other, and not with the user.
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    OCELOT_JIT_CACHE=${PROJECT_BINARY_DIR}/tests/jit-cache SANITIZER_RUNTIME=${OCELOT_SANITIZER_RUNTIME})
endfunction()

# Reports a test as skipped, and why.
function(ocelot_skipped_test name reason)
  ocelot_test(${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}"
              PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped: ")
endfunction()

find_program(OCELOT_PTXAS ptxas REQUIRED HINTS ${OCELOT_CUDA_INCLUDE_DIR}/../bin)
set(OCELOT_NVCC12 "" CACHE FILEPATH "nvcc 12.9, for the compatibility tests")

add_subdirectory(hardware)
add_subdirectory(api)
add_subdirectory(cpp_api)
add_subdirectory(install)
add_subdirectory(limits)
add_subdirectory(loading)
add_subdirectory(clients)
add_subdirectory(compilers)
add_subdirectory(debugger)
add_subdirectory(dynamic_parallelism)
add_subdirectory(textures)
add_subdirectory(fuzz)
add_subdirectory(graphs)
add_subdirectory(readers)
add_subdirectory(tracing)
add_subdirectory(capture)
add_subdirectory(checkers)
add_subdirectory(suites)
add_subdirectory(nvidia)
add_subdirectory(ptx_tools)
add_subdirectory(passes)

ocelot_test(layering COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/layering/check)
ocelot_test(suite_verb COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/suite_verb/check
                               ${ocelot} ${PROJECT_BINARY_DIR}/examples/matrix_product)

foreach(device IN LISTS devices)
  set(run ${ocelot} run --device ${device} -- ${PROJECT_BINARY_DIR})
  ocelot_test(examples.radix_sort.${device} COMMAND ${run}/examples/radix_sort 50000)
  ocelot_test(examples.matrix_product.${device} COMMAND ${run}/examples/matrix_product 100)
  ocelot_test(bench.${device} COMMAND ${ocelot} suite ${PROJECT_SOURCE_DIR}/bench --device ${device})
  ocelot_test(ptx_run.${device}
    COMMAND ${CMAKE_COMMAND} -E env OCELOT_DEVICE=${device} ${preload_sanitizer} ${Python3_EXECUTABLE}
            ${CMAKE_CURRENT_SOURCE_DIR}/ptx_run/check $<TARGET_FILE:ocelot-ptx-run>)
endforeach()

if(OCELOT_JIT)
  add_subdirectory(jit)
endif()
