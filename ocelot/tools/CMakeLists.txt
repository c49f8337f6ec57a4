file(GLOB sources CONFIGURE_DEPENDS *.cpp doctor/*.cpp ptx/*.cpp ptx/launch/*.cpp
  suite/*.cpp tracing/*.cpp)
add_executable(ocelot-tool ${sources})
set_target_properties(ocelot-tool PROPERTIES OUTPUT_NAME ocelot)
target_link_libraries(ocelot-tool PRIVATE ocelot-core Boost::program_options yaml-cpp)
target_compile_definitions(ocelot-tool PRIVATE OCELOT_VERSION="${PROJECT_VERSION}")
if(OCELOT_SANITIZER_RUNTIME)
  set_source_files_properties(run.cpp PROPERTIES
    COMPILE_DEFINITIONS OCELOT_SANITIZER_RUNTIME="${OCELOT_SANITIZER_RUNTIME}")
endif()

# The HTML report's page, style and scripts become string literals.
file(GLOB page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tracing tracing/page/*)
foreach(file IN LISTS page_files)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/tracing/${file})
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)
  add_custom_command(OUTPUT ${file}.inc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${source} -DOUTPUT=${file}.inc -P ${script}
    DEPENDS ${source} ${script}
    VERBATIM)
  target_sources(ocelot-tool PRIVATE ${file}.inc)
endforeach()
set_source_files_properties(tracing/html_view.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})

# Every process under `ocelot run` loads this, so it links with nothing but libc.
add_library(ocelot-preload MODULE preload/preload.cpp preload/nvrtc.cpp)
target_include_directories(ocelot-preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(ocelot-preload PRIVATE -Wall -Wextra -fno-exceptions -fno-sanitize=all)
# Without start files it does not call its own hook.
target_link_options(ocelot-preload PRIVATE -nostartfiles -fno-sanitize=all LINKER:--as-needed,-z,now)
target_link_options(ocelot-preload PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/versions.map)
target_link_libraries(ocelot-preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(ocelot-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${OCELOT_STAND_IN_FOLDER})

# A program of its own, so that it can start again when it lies where a capture's memory must.
add_executable(ocelot-replay replay/main.cpp replay/restart.cpp)
target_link_libraries(ocelot-replay PRIVATE ocelot-core)
set_target_properties(ocelot-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OCELOT_STAND_IN_FOLDER})

# The command is of no use without the libraries that it puts under a program.
ocelot_targets_under(libraries ${PROJECT_SOURCE_DIR}/ocelot/cuda)
add_dependencies(ocelot-tool ocelot-preload ocelot-replay ${libraries})

# `ocelot doctor` includes their lists of exports.
set_source_files_properties(doctor/calls.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/ocelot/cuda
  COMPILE_DEFINITIONS $<$<TARGET_EXISTS:ocelot-libcudart12>:OCELOT_HAS_RUNTIME_12>)

set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/ocelot.1)
set(manual ${CMAKE_CURRENT_SOURCE_DIR}/manual)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${CMAKE_COMMAND} -DOCELOT=$<TARGET_FILE:ocelot-tool> -DOUTPUT=${man_page}
          -P ${manual}/WritePage.cmake
  DEPENDS ocelot-tool ${manual}/WritePage.cmake ${manual}/ocelot.1.in
  VERBATIM)
add_custom_target(ocelot-man-page ALL DEPENDS ${man_page})
if(OCELOT_INSTALL)
  install(FILES ${man_page} DESTINATION share/man/man1)
  install(FILES manual/completion.sh DESTINATION share/bash-completion/completions RENAME ocelot)
endif()
