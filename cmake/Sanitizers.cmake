# Builds Ocelot with one of GCC's sanitizers, as the presets asan, ubsan and tsan do. The CUDA
# programs of the tests stay as nvcc makes them, since they stand for a user's.
set(OCELOT_SANITIZER "" CACHE STRING "Build with a sanitizer: address, undefined or thread")
if(NOT OCELOT_SANITIZER)
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "OCELOT_SANITIZER needs GCC, whose sanitizers are shared libraries")
endif()

if(OCELOT_SANITIZER STREQUAL "address")
  # Its instrumentation makes GCC warn falsely about empty optionals.
  set(flags -fsanitize=address -Wno-maybe-uninitialized)
  set(runtime libasan.so)
elseif(OCELOT_SANITIZER STREQUAL "undefined")
  set(flags -fsanitize=undefined,float-cast-overflow)
elseif(OCELOT_SANITIZER STREQUAL "thread")
  # It cannot see fences, and says so at each.
  set(flags -fsanitize=thread -Wno-tsan)
  set(runtime libtsan.so)
else()
  message(FATAL_ERROR "OCELOT_SANITIZER is '${OCELOT_SANITIZER}', not address, undefined or thread")
endif()

# These two take over a process's allocator and much of its address space, so a program must load
# their library before any other.
if(runtime)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${path} path)
  # The sanitizer looks for the function that throws exceptions only once, as it starts.
  set(OCELOT_SANITIZER_RUNTIME ${path}:libstdc++.so.6)
endif()

# A target that nvcc links into a program opts out with the property OCELOT_UNSANITIZED.
set(wanted $<NOT:$<BOOL:$<TARGET_PROPERTY:OCELOT_UNSANITIZED>>>)
target_compile_options(ocelot-options INTERFACE "$<${wanted}:${flags};-fno-omit-frame-pointer>")
target_link_options(ocelot-options INTERFACE "$<${wanted}:${flags}>")
if(OCELOT_SANITIZER STREQUAL "undefined")
  # C lets a caller pass any integer for an enumeration, and an entry point must read it to refuse
  # it. GCC assumes nothing about such values unless it is given -fstrict-enums.
  target_compile_options(ocelot-options INTERFACE
    $<$<BOOL:$<TARGET_PROPERTY:OCELOT_CALLED_FROM_C>>:-fno-sanitize=enum>)
endif()
