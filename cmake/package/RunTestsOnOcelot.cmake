# Makes CTest start each test program of a project with `ocelot run`:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=PREFIX/lib/cmake/Ocelot/RunTestsOnOcelot.cmake
get_filename_component(_ocelot "${CMAKE_CURRENT_LIST_DIR}/../../../bin/ocelot" REALPATH)
# From 3.29 on, CMake may keep the emulator for cross-compiling alone.
if(CMAKE_VERSION VERSION_LESS 3.29)
  set(CMAKE_CROSSCOMPILING_EMULATOR "${_ocelot}" run --)
else()
  set(CMAKE_TEST_LAUNCHER "${_ocelot}" run --)
endif()
unset(_ocelot)
