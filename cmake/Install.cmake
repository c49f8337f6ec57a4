# The installed tree has the layout of the build tree. Its parts find one another by relative paths,
# so it can be moved.
include(PublicHeaders)
include(CMakePackageConfigHelpers)

# Installs the programs and shared libraries among the given targets.
function(ocelot_install_binaries)
  foreach(target IN LISTS ARGN)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      get_target_property(folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    elseif(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
      get_target_property(folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    else()
      continue()
    endif()
    file(RELATIVE_PATH destination ${PROJECT_BINARY_DIR} ${folder})
    file(RELATIVE_PATH libraries ${folder} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
    # Only the tarball has the second folder: see package/BundleLibraries.cmake.
    # The build tree gets the same path. CMake would otherwise pad its own with empty entries,
    # which make the loader search the working folder.
    set_target_properties(${target} PROPERTIES
      INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/${libraries}/ocelot/bundled"
      INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${target} DESTINATION ${destination})
  endforeach()
endfunction()

# Lays out include/, lib/cmake/ and lib/pkgconfig/ in the build tree, which so serves as a prefix.
function(ocelot_write_development_files)
  file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include)
  foreach(header IN LISTS OCELOT_PUBLIC_HEADERS)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/include/${header} SYMBOLIC)
  endforeach()

  set(from ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package)
  set(to ${PROJECT_BINARY_DIR}/lib/cmake/Ocelot)
  foreach(name OcelotConfig.cmake RunTestsOnOcelot.cmake)
    configure_file(${from}/${name} ${to}/${name} COPYONLY)
  endforeach()
  write_basic_package_version_file(${to}/OcelotConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  configure_file(${from}/ocelot.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/ocelot.pc @ONLY)
endfunction()

# The targets of package/OcelotConfig.cmake, for a project that builds Ocelot as a part of itself.
# They pass on none of the flags that Ocelot is compiled with.
function(ocelot_add_public_targets)
  add_library(ocelot-public-compiler INTERFACE)
  target_include_directories(ocelot-public-compiler SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/include)
  target_compile_features(ocelot-public-compiler INTERFACE cxx_std_20)
  target_compile_options(ocelot-public-compiler INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  target_link_libraries(ocelot-public-compiler INTERFACE $<LINK_ONLY:ocelot-core>)
  add_library(ocelot-public-runtime INTERFACE)
  target_link_libraries(ocelot-public-runtime INTERFACE libocelot ocelot-public-compiler)
  # It is loaded at run time, so nothing else tells such a project to build it.
  if(OCELOT_JIT AND NOT PROJECT_IS_TOP_LEVEL)
    add_dependencies(libocelot ocelot-cpu)
    add_dependencies(ocelot-tool ocelot-cpu)
  endif()

  add_library(Ocelot::compiler ALIAS ocelot-public-compiler)
  add_library(Ocelot::ocelot ALIAS ocelot-public-runtime)
  add_executable(Ocelot::command ALIAS ocelot-tool)
endfunction()

function(ocelot_install)
  ocelot_write_development_files()
  ocelot_add_public_targets()
  if(NOT OCELOT_INSTALL)
    return()
  endif()
  ocelot_install_binaries(${ARGN})
  foreach(header IN LISTS OCELOT_PUBLIC_HEADERS)
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION include/${folder})
  endforeach()
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
  install(FILES README.md LICENSE DESTINATION share/doc/ocelot)
  if(OCELOT_JIT)
    # LLVM is linked into libocelot-cpu.so.
    install(FILES /usr/share/doc/llvm-19-dev/copyright
      DESTINATION share/doc/ocelot RENAME LLVM.copyright OPTIONAL)
  endif()
  install(DIRECTORY docs examples DESTINATION share/doc/ocelot)
endfunction()
