# Sorts the public names in the file NAMES by whether OBJECTS define them, and writes the result
# to OUTPUT as calls of three macros. A per-thread variant goes with its plain function.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --defined-only --extern-only --format=just-symbols ${OBJECTS}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" defined "${symbols}")
list(FILTER defined INCLUDE REGEX "^_*cu")
file(STRINGS ${NAMES} names)
list(SORT names)

foreach(name IN LISTS names)
  string(REGEX REPLACE "_pt(sz|ds)$" "" plain ${name})
  if(name IN_LIST defined)
    string(APPEND text "OCELOT_IMPLEMENTED(${name})\n")
  elseif(plain IN_LIST defined)
    string(APPEND text "OCELOT_PER_THREAD(${name}, ${plain})\n")
  else()
    string(APPEND text "OCELOT_UNSUPPORTED(${name})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "${text}" @ONLY)
