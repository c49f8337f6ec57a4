# CPack runs this on its staged tree. A tarball cannot ask for packages, so it gets a copy of each
# library whose name changes between distributions. Only Ocelot's own files look in that folder.
if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()

set(prefix ${CPACK_TEMPORARY_DIRECTORY})
file(GLOB binaries ${prefix}/bin/* ${prefix}/lib/*.so)
# Every system has these, and a program may need a newer one than ours.
set(common "ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z|zstd|lz4|tinfo)")
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${binaries} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(${common})\\.so" "^libocelot")

find_program(dpkg dpkg-query)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(MAKE_DIRECTORY ${prefix}/lib/ocelot/bundled)
  file(COPY_FILE ${library} ${prefix}/lib/ocelot/bundled/${name})
  if(dpkg)
    execute_process(COMMAND ${dpkg} --search */${name} OUTPUT_VARIABLE owner)
    string(REGEX MATCH "^[^:]+" package "${owner}")
  endif()
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${prefix}/lib/ocelot/bundled/${name}.copyright)
  else()
    message(WARNING "The tarball holds ${name} without its licence")
  endif()
endforeach()
