# For find_package(Ocelot):
#
#   Ocelot::ocelot    link it in place of CUDA's runtime and driver; it has the C++ API too
#   Ocelot::compiler  parses, analyses, transforms and prints PTX, and needs nothing of CUDA
#   Ocelot::command   the `ocelot` command
get_filename_component(Ocelot_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
if(TARGET Ocelot::ocelot)
  return()
endif()

add_library(Ocelot::compiler SHARED IMPORTED)
set_target_properties(Ocelot::compiler PROPERTIES
  IMPORTED_LOCATION "${Ocelot_PREFIX}/lib/libocelot-core.so"
  INTERFACE_INCLUDE_DIRECTORIES "${Ocelot_PREFIX}/include"
  INTERFACE_COMPILE_FEATURES cxx_std_20
  # Debian 12's CMake does not know cuda_std_20.
  INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")

add_library(Ocelot::ocelot SHARED IMPORTED)
set_target_properties(Ocelot::ocelot PROPERTIES
  IMPORTED_LOCATION "${Ocelot_PREFIX}/lib/libocelot.so"
  INTERFACE_LINK_LIBRARIES Ocelot::compiler)

add_executable(Ocelot::command IMPORTED)
set_target_properties(Ocelot::command PROPERTIES IMPORTED_LOCATION "${Ocelot_PREFIX}/bin/ocelot")
