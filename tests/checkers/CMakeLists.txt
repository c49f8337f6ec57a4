set(check ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check ${ocelot})
file(STRINGS /proc/cpuinfo protection_keys REGEX " ospke " LIMIT_COUNT 1)
add_custom_target(checkers-programs)

# Builds cases/SOURCE.cu as NAME, and adds a test for each of its cases.
function(ocelot_checker_cases name source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "OPTIONS;WITHOUT")
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/cases/${source}.cu)
  ocelot_cuda_program(${name} PREFIX checkers- SOURCE ${source}
    TARGETS -gencode=arch=compute_90,code=compute_90 OPTIONS -g ${ARG_OPTIONS})
  add_dependencies(checkers-programs checkers-${name}-program)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "\nCASE\\([a-z_]+" cases "${text}")
  list(TRANSFORM cases REPLACE ".*\\(" "")
  list(REMOVE_ITEM cases ${ARG_WITHOUT} "")
  foreach(case IN LISTS cases)
    if(case STREQUAL "host_access" AND NOT protection_keys)
      ocelot_skipped_test(checkers.${name}.${case} "this machine has no memory protection keys")
    else()
      ocelot_test(checkers.${name}.${case}
        COMMAND ${check} cases ${source} ${CMAKE_CURRENT_BINARY_DIR}/${name} ${case})
    endif()
  endforeach()
endfunction()

foreach(source memory order groups libraries)
  ocelot_checker_cases(${source} ${source} OPTIONS -lineinfo)
endforeach()
ocelot_checker_cases(memory_debug memory OPTIONS -G)
# That case waits for seconds, and once is enough.
ocelot_checker_cases(order_debug order OPTIONS -G WITHOUT lock_never_released)
ocelot_checker_cases(children children OPTIONS -lineinfo -rdc=true -lcudadevrt)

ocelot_cuda_program(schedule PREFIX checkers- SOURCE cases/schedule.cu)
add_dependencies(checkers-programs checkers-schedule-program)
ocelot_test(checkers.reports COMMAND ${check} reports ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB programs CONFIGURE_DEPENDS ../suites/*/*.cu)
list(TRANSFORM programs REPLACE ".*/(.*)\\.cu" "${PROJECT_BINARY_DIR}/tests/suites/\\1")
ocelot_test(checkers.suites COMMAND ${check} barriers ${programs})

ocelot_test(checkers.corpus
  COMMAND ${CMAKE_COMMAND} -E env NVCC=${OCELOT_NVCC} OCELOT=${ocelot} ${Python3_EXECUTABLE}
          ${PROJECT_SOURCE_DIR}/tests/hardware/bugs/replay --jobs 1 --timeout 600
          --cache ${OCELOT_PROGRAM_CACHE})
