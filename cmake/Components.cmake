set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# Kernels would crawl without it, in the many projects that name no build type.
add_compile_options($<$<CONFIG:>:-O2>)

# What every target is compiled with. Contraction is off because results must not depend on
# whether the host compiler fuses a multiply and an add.
add_library(ocelot-options INTERFACE)
target_include_directories(ocelot-options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(ocelot-options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
  $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition -Wno-psabi>
  $<$<BOOL:${OCELOT_WERROR}>:-Werror>)
target_link_libraries(ocelot-options INTERFACE fmt::fmt Boost::headers Threads::Threads)

# Makes the sources under `folder` one target, ocelot-NAME, and a part of libocelot-core.
function(ocelot_core_component folder)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;OPTIONS" ${ARGN})
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_library(ocelot-${name} OBJECT ${sources})
  target_compile_options(ocelot-${name} PRIVATE ${ARG_OPTIONS})
  target_link_libraries(ocelot-${name} PRIVATE ocelot-options ${ARG_LIBRARIES} ${CMAKE_DL_LIBS})
  target_link_libraries(ocelot-core PRIVATE ocelot-${name})
endfunction()

# Sets `result` to the targets defined in `folder` and below it.
function(ocelot_targets_under result folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  get_property(children DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    ocelot_targets_under(below ${child})
    list(APPEND targets ${below})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()
