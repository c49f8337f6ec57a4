find_program(OCELOT_COMPILER_clang clang++-19)
find_file(OCELOT_COMPILER_nvrtc libnvrtc.so.13
          HINTS ${OCELOT_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH)

foreach(device IN LISTS devices)
  foreach(compiler clang nvrtc)
    if(OCELOT_COMPILER_${compiler})
      ocelot_test(compilers.${compiler}.${device}
        COMMAND ${ocelot} run --device ${device} -- ${Python3_EXECUTABLE}
                ${CMAKE_CURRENT_SOURCE_DIR}/check ${compiler} ${OCELOT_COMPILER_${compiler}})
    else()
      ocelot_skipped_test(compilers.${compiler}.${device} "${compiler} is not installed")
    endif()
  endforeach()
endforeach()
