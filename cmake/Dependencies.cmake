find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)
# The debugger loads the library itself if it is there, so only the header is needed.
find_path(OCELOT_LIBEDIT_INCLUDE_DIR histedit.h REQUIRED)

# GCC's libbacktrace gives the host code in a checker's report its names and lines.
include(CheckLibraryExists)
check_library_exists(backtrace backtrace_pcinfo "" OCELOT_HAS_LIBBACKTRACE)
add_library(ocelot-backtrace INTERFACE)
if(OCELOT_HAS_LIBBACKTRACE)
  target_link_libraries(ocelot-backtrace INTERFACE backtrace)
  target_compile_definitions(ocelot-backtrace INTERFACE OCELOT_LIBBACKTRACE)
endif()

# Only the toolkit's headers and nvcc are used; nothing links to NVIDIA's libraries.
find_program(OCELOT_NVCC nvcc REQUIRED HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
# The nvcc on PATH may be a wrapper script, so ask it where its toolkit is.
execute_process(COMMAND ${OCELOT_NVCC} --dryrun -E -x cu /dev/null ERROR_VARIABLE nvcc_steps)
string(REGEX MATCH "#\\$ TOP=([^\n]*)" _ "${nvcc_steps}")
file(REAL_PATH "${CMAKE_MATCH_1}" toolkit)
find_path(OCELOT_CUDA_INCLUDE_DIR cuda_runtime_api.h REQUIRED NO_CACHE HINTS ${toolkit}/include)
set(OCELOT_CUDA12_INCLUDE_DIR "" CACHE PATH "The headers of CUDA 12.9, for libcudart.so.12")
