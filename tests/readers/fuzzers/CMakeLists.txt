# A project of its own, which scripts/fuzz-readers builds with clang: the fuzzers need only the
# readers' sources, and those instrumented.
cmake_minimum_required(VERSION 3.25)
project(OcelotFuzzers LANGUAGES CXX)

find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Compression REQUIRED IMPORTED_TARGET libzstd liblz4)

file(REAL_PATH ../../.. root)
set(CMAKE_CXX_STANDARD 20)
include_directories(${root})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -Wno-deprecated-declarations
                    ${sanitizers})
add_link_options(${sanitizers})

file(GLOB_RECURSE text_readers CONFIGURE_DEPENDS ${root}/ocelot/ir/*.cpp ${root}/ocelot/parser/*.cpp)
set(binary_readers hydrazine/elf.cpp hydrazine/readable_memory.cpp hydrazine/text.cpp
    ocelot/loading/runtime_copy.cpp ocelot/parser/embedded.cpp ocelot/parser/fat_binary.cpp)
list(TRANSFORM binary_readers PREPEND ${root}/)
list(REMOVE_ITEM text_readers ${binary_readers})

add_library(binary-readers STATIC ${binary_readers})
target_link_libraries(binary-readers PUBLIC PkgConfig::Compression fmt::fmt)
foreach(target elf fat_binary)
  add_executable(${target} ${target}.cpp)
  target_link_libraries(${target} PRIVATE binary-readers)
endforeach()

add_executable(ptx ptx.cpp ptx_mutator.cpp ${text_readers})
target_link_libraries(ptx PRIVATE binary-readers Boost::headers)
