# The public C++ interface, which is a part of libocelot.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(ocelot-api OBJECT ${sources})
target_link_libraries(ocelot-api PRIVATE ocelot-options)

# Patterns for the mangled names of its functions.
set(exports
  [0-9]*TraceGenerator [0-9]*PTX [0-9]*ExternalFunction 16unregisterModule 12kernelHandle
  15variableAddress 6launch 19launchWithArguments 13configureCall 13setupArgument
  19getDeviceProperties 18limitWorkerThreads 13contextSwitch 11clearErrors 5reset)
list(TRANSFORM exports REPLACE ".+" "_ZN6ocelot\\0*")
set(OCELOT_API_EXPORTS ${exports} PARENT_SCOPE)
