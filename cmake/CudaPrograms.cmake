# Builds a CUDA program the way that a user would, with one run of nvcc. CMake's own CUDA language
# is not used: it would tie the whole project to the layout of a complete toolkit.
#
#   ocelot_cuda_program(NAME SOURCE file [OPTIONS nvcc-option...] [LINK library-target...]
#                       [CUDART shared|static|none] [TARGETS flag] [PREFIX text])
#
# The target is NAME-program, because Ninja cannot tell a target from a file of the same name.
# PREFIX goes before that, where programs in two folders share a name.
function(ocelot_cuda_program name)
  cmake_parse_arguments(ARG "" "SOURCE;CUDART;TARGETS;PREFIX" "OPTIONS;LINK" ${ARGN})
  if(NOT ARG_CUDART)
    set(ARG_CUDART shared)
  endif()
  if(NOT ARG_TARGETS)
    set(ARG_TARGETS -arch=sm_80)
  endif()
  cmake_path(ABSOLUTE_PATH ARG_SOURCE)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(TRANSFORM ARG_LINK REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraries)
  # Without -MT, nvcc would write the whole path, and not escape the spaces in it.
  add_custom_command(OUTPUT ${program}
    COMMAND ${OCELOT_NVCC} -O2 -std=c++20 ${ARG_TARGETS} -cudart ${ARG_CUDART}
            -I${PROJECT_SOURCE_DIR}
            -MMD -MT ${name} -MF ${program}.d ${ARG_SOURCE} ${ARG_OPTIONS} ${libraries} -o ${program}
    DEPENDS ${ARG_SOURCE} ${ARG_LINK}
    DEPFILE ${program}.d
    COMMENT "Building CUDA program ${name}"
    VERBATIM)
  add_custom_target(${ARG_PREFIX}${name}-program ALL DEPENDS ${program})
endfunction()

# Builds programs that use tests/suites/harness, as GROUP-NAME-program, and all as GROUP-programs.
# They hold PTX alone, as plain text with line numbers, so that a test can read and change it.
function(ocelot_workloads group)
  add_custom_target(${group}-programs)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    ocelot_cuda_program(${name} PREFIX ${group}- SOURCE ${source}
      TARGETS -gencode=arch=compute_80,code=compute_80 OPTIONS -lineinfo --no-compress
      LINK workload-harness workload-cuda)
    add_dependencies(${group}-programs ${group}-${name}-program)
  endforeach()
endfunction()
