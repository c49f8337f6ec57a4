find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelot-cpu MODULE ${sources})
target_include_directories(ocelot-cpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Its time is spent in LLVM and in the code that it makes, so it is built for a quick build.
target_compile_options(ocelot-cpu PRIVATE -O1 -fvisibility-inlines-hidden)
# This one runs for every instruction that compiled code leaves to the host.
set_source_files_properties(callout.cpp PROPERTIES COMPILE_OPTIONS -O3)

# LLVM is linked in and hidden, because hosts such as Python bring another version of it.
llvm_map_components_to_libnames(llvm_libraries orcjit passes bitwriter nativecodegen)
target_link_libraries(ocelot-cpu PRIVATE ocelot-core ${llvm_libraries})
target_link_options(ocelot-cpu PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--gc-sections LINKER:--as-needed LINKER:-z,nodelete)
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=gold OCELOT_HAS_GOLD)
if(OCELOT_HAS_GOLD)
  target_link_options(ocelot-cpu PRIVATE -fuse-ld=gold)
endif()
