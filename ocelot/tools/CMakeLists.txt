file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ocelot-tool ${sources})
set_target_properties(ocelot-tool PROPERTIES OUTPUT_NAME ocelot)
target_link_libraries(ocelot-tool PRIVATE ocelot-core Boost::program_options)
# It is of no use without the libraries that it puts under a program.
add_dependencies(ocelot-tool libocelot ocelot-libcuda ocelot-libcudart)

file(RELATIVE_PATH stand_ins ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${OCELOT_STAND_IN_FOLDER})
target_compile_definitions(ocelot-tool PRIVATE
  OCELOT_VERSION="${PROJECT_VERSION}" OCELOT_STAND_IN_FOLDER="${stand_ins}")
