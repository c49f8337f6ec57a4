# The public C++ interface, which is a part of libocelot.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelot-api OBJECT ${sources})
target_link_libraries(ocelot-api PRIVATE ocelot-options)
# The mangled names of its functions.
set(OCELOT_API_EXPORTS "_ZN6ocelot*TraceGenerator*" PARENT_SCOPE)

# Its headers, and those for plug-ins. They need nothing but the standard library.
foreach(header
    api/ocelot trace/trace_generator trace/kernel_code trace/events trace/symbols
    ir/module ir/instruction ir/mnemonic ir/special ir/type ir/printer)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${PROJECT_SOURCE_DIR}/ocelot/${header}.h DESTINATION include/ocelot/${folder})
endforeach()
