# The libraries that export CUDA's C functions. Which names are public is read from the toolkit,
# and which of them Ocelot implements from the compiled sources.

set(OCELOT_STAND_IN_FOLDER ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ocelot CACHE INTERNAL "")

function(ocelot_cuda_major_version result include)
  file(STRINGS ${include}/cuda_runtime_api.h line REGEX "define CUDART_VERSION")
  string(REGEX MATCH "[0-9]+" version "${line}")
  math(EXPR major "${version} / 1000")
  set(${result} ${major} PARENT_SCOPE)
endfunction()

# Sets `result` to the first group of every match of `pattern` in `text`.
function(ocelot_find_all result pattern text)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "\\1")
  set(${result} ${matches} PARENT_SCOPE)
endfunction()

# Writes one line for each item, in which it replaces the \\0 of `form`.
function(ocelot_write_list file form)
  set(items ${ARGN})
  list(REMOVE_DUPLICATES items)
  list(TRANSFORM items REPLACE ".+" "${form}\n")
  list(JOIN items "" text)
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}" @ONLY)
endfunction()

function(ocelot_preprocess result header)
  cmake_path(GET header PARENT_PATH include)
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -E -P -x c++ -D__CUDA_API_VERSION_INTERNAL -I${include} ${header}
    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# A toolkit need not have a copy of the driver library, so its names come from the headers.
function(ocelot_describe_driver folder include)
  ocelot_preprocess(text ${include}/cuda.h)
  ocelot_find_all(names "CUresult[ \n]+(cu[A-Za-z0-9_]+) *\\(" "${text}")
  ocelot_find_all(errors "(CUDA_(SUCCESS|ERROR_[A-Z0-9_]+)) *=" "${text}")
  list(APPEND names cuProfilerInitialize cuProfilerStart cuProfilerStop)
  # These cannot be preprocessed without the headers of the graphics libraries.
  file(GLOB graphics_headers ${include}/cudaGL.h ${include}/cudaEGL.h ${include}/cudaVDPAU.h)
  foreach(header IN LISTS graphics_headers)
    file(READ ${header} text)
    ocelot_find_all(declared "CUDAAPI (cu[A-Za-z0-9_]+)" "${text}")
    ocelot_find_all(renamed "[ (](cu(GL|Graphics|VDPAU)[A-Za-z]+_v2)" "${text}")
    ocelot_find_all(synchronous "API_PTDS\\((cu[A-Za-z0-9_]+)" "${text}")
    ocelot_find_all(asynchronous "API_PTSZ\\((cu[A-Za-z0-9_]+)" "${text}")
    list(TRANSFORM synchronous APPEND _ptds)
    list(TRANSFORM asynchronous APPEND _ptsz)
    list(APPEND names ${declared} ${renamed} ${synchronous} ${asynchronous})
  endforeach()

  file(GLOB typedef_headers ${include}/cuda*Typedefs.h)
  foreach(header IN LISTS typedef_headers)
    file(READ ${header} text)
    ocelot_find_all(found "\\*PFN_(cu[A-Za-z0-9]+_v[0-9]+(_pt[a-z]+)?)\\)" "${text}")
    list(APPEND revisions ${found})
  endforeach()
  list(TRANSFORM revisions REPLACE "^(.+)_v([0-9]+)_pt..$" "\"\\1\", \\2, true")
  list(TRANSFORM revisions REPLACE "^(.+)_v([0-9]+)$" "\"\\1\", \\2, false")

  ocelot_write_list(${folder}/public_names.txt "\\0" ${names})
  ocelot_write_list(${folder}/errors.inc "OCELOT_ERROR(\\0)" ${errors})
  ocelot_write_list(${folder}/revisions.inc "{\\0}," ${revisions})
endfunction()

function(ocelot_list_runtime_names folder include)
  ocelot_cuda_major_version(major ${include})
  find_file(library libcudart.so.${major} REQUIRED NO_CACHE HINTS ${include}/..
    PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE})
  set(OCELOT_NVIDIA_CUDART_${major} ${library} CACHE INTERNAL "")
  execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${library}
    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  ocelot_find_all(names " T (_*cuda[A-Za-z0-9_]+)" "${text}")
  ocelot_write_list(${folder}/public_names.txt "\\0" ${names})
endfunction()

function(ocelot_describe_runtime folder include)
  ocelot_list_runtime_names(${folder} ${include})
  ocelot_preprocess(text ${include}/driver_types.h)
  ocelot_find_all(errors "(cuda(Success|Error[A-Za-z0-9]+)) *=" "${text}")
  ocelot_write_list(${folder}/errors.inc "OCELOT_ERROR(\\0)" ${errors})
endfunction()

# Compiles one API, "driver" or "runtime", against one toolkit's headers. The object library
# ocelot-NAME-api has what is written by hand, and ocelot-NAME-exports all other public names.
function(ocelot_cuda_api name)
  cmake_parse_arguments(ARG "" "API;INCLUDE" "" ${ARGN})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  cmake_language(CALL ocelot_describe_${ARG_API} ${folder} ${ARG_INCLUDE})

  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${ARG_API}/*.cpp)
  if(ARG_API STREQUAL "driver")
    file(GLOB common_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  endif()
  add_library(ocelot-${name}-api OBJECT ${sources} ${common_sources})
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports/${ARG_API}_*.cpp)
  ocelot_cuda_exports(${name} SOURCES ${sources} INCLUDE ${ARG_INCLUDE})
endfunction()

# The same for the runtime of CUDA 12, which is 13's compiled code under the names in renames.txt
# and a few sources of its own. NVIDIA's wheel lacks the crt/ headers, so those of 13 serve.
function(ocelot_cuda_runtime12 include)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/runtime12)
  ocelot_list_runtime_names(${folder} ${include})

  set(renames ${CMAKE_CURRENT_SOURCE_DIR}/runtime12/renames.txt)
  add_custom_command(OUTPUT ${folder}/shared.o
    COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:ocelot-runtime-api> -o ${folder}/shared.o
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${renames} ${folder}/shared.o
    DEPENDS ${renames} ocelot-runtime-api $<TARGET_OBJECTS:ocelot-runtime-api>
    COMMENT "Renaming the runtime's functions for CUDA 12"
    COMMAND_EXPAND_LISTS VERBATIM)

  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/runtime12/*.cpp)
  add_library(ocelot-runtime12-api OBJECT ${sources} runtime/properties.cpp)
  ocelot_cuda_exports(runtime12
    SOURCES exports/runtime_stubs.cpp exports/runtime12_variants.cpp
    INCLUDE ${include} ${OCELOT_CUDA_INCLUDE_DIR} OBJECTS ${folder}/shared.o)
  target_link_libraries(ocelot-runtime12-exports INTERFACE ${folder}/shared.o)
endfunction()

# Adds ocelot-NAME-exports for the public names that neither ocelot-NAME-api nor OBJECTS define.
function(ocelot_cuda_exports name)
  cmake_parse_arguments(ARG "" "" "SOURCES;INCLUDE;OBJECTS" ${ARGN})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(objects $<TARGET_OBJECTS:ocelot-${name}-api> ${ARG_OBJECTS})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ListExports.cmake)
  add_custom_command(OUTPUT ${folder}/exports.inc
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${objects}"
            -DNAMES=${folder}/public_names.txt -DOUTPUT=${folder}/exports.inc -P ${script}
    DEPENDS ${script} ${folder}/public_names.txt ocelot-${name}-api ${objects}
    COMMENT "Listing the exports of the ${name} API"
    VERBATIM)
  add_library(ocelot-${name}-exports OBJECT ${ARG_SOURCES} ${folder}/exports.inc)

  foreach(target ocelot-${name}-api ocelot-${name}-exports)
    target_include_directories(${target} SYSTEM PRIVATE ${ARG_INCLUDE} ${folder})
    # Observers are told the name of the entry point that is on the stack.
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations -fno-optimize-sibling-calls)
    target_link_libraries(${target} PRIVATE ocelot-options)
    set_target_properties(${target} PROPERTIES OCELOT_CALLED_FROM_C ON)
  endforeach()
endfunction()

# Links APIS into a library that shows only the names matching EXPORTS. STAND_IN is the number in
# the name of the library of NVIDIA's that it replaces.
function(ocelot_cuda_library target)
  cmake_parse_arguments(ARG "" "NAME;STAND_IN;SYMBOL_VERSION" "APIS;EXPORTS" ${ARGN})
  add_library(${target} SHARED)
  foreach(api IN LISTS ARG_APIS)
    target_link_libraries(${target} PRIVATE ocelot-${api}-api ocelot-${api}-exports)
  endforeach()
  target_link_libraries(${target} PRIVATE ocelot-core ${CMAKE_DL_LIBS})

  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${ARG_SYMBOL_VERSION} { global: ${ARG_EXPORTS}; local: *; };\n")
  # -Bsymbolic keeps the runtime's calls of the driver API from reaching a real driver. The
  # library stays loaded because queued host functions point into it.
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${script} LINKER:-Bsymbolic LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${ARG_NAME} LINK_DEPENDS ${script})
  if(ARG_STAND_IN)
    set_target_properties(${target} PROPERTIES
      SOVERSION ${ARG_STAND_IN} LIBRARY_OUTPUT_DIRECTORY ${OCELOT_STAND_IN_FOLDER})
  endif()
endfunction()
