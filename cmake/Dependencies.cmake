find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Lz4 REQUIRED IMPORTED_TARGET liblz4)

# Only the toolkit's headers and nvcc are used; nothing links to NVIDIA's libraries.
find_program(OCELOT_NVCC nvcc REQUIRED HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
file(REAL_PATH ${OCELOT_NVCC} nvcc_path)
cmake_path(GET nvcc_path PARENT_PATH nvcc_folder)
find_path(OCELOT_CUDA_INCLUDE_DIR cuda_runtime_api.h REQUIRED HINTS ${nvcc_folder}/../include)
