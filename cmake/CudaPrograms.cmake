# Builds a CUDA program the way that a user would, with one run of nvcc. CMake's own CUDA language
# is not used: it would tie the whole project to the layout of a complete toolkit.
#
#   ocelot_cuda_program(NAME SOURCE file [OPTIONS nvcc-option...] [LINK library-target...]
#                       [CUDART shared|static|none] [TARGETS flag])
#
# The target is NAME-program, because Ninja cannot tell a target from a file of the same name.
function(ocelot_cuda_program name)
  cmake_parse_arguments(ARG "" "SOURCE;CUDART;TARGETS" "OPTIONS;LINK" ${ARGN})
  if(NOT ARG_CUDART)
    set(ARG_CUDART shared)
  endif()
  if(NOT ARG_TARGETS)
    set(ARG_TARGETS -arch=sm_80)
  endif()
  cmake_path(ABSOLUTE_PATH ARG_SOURCE)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(TRANSFORM ARG_LINK REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraries)
  add_custom_command(OUTPUT ${program}
    COMMAND ${OCELOT_NVCC} -O2 -std=c++20 ${ARG_TARGETS} -cudart ${ARG_CUDART}
            -I${PROJECT_SOURCE_DIR}
            -MMD -MF ${program}.d ${ARG_SOURCE} ${ARG_OPTIONS} ${libraries} -o ${program}
    DEPENDS ${ARG_SOURCE} ${ARG_LINK}
    DEPFILE ${program}.d
    COMMENT "Building CUDA program ${name}"
    VERBATIM)
  add_custom_target(${name}-program ALL DEPENDS ${program})
endfunction()
