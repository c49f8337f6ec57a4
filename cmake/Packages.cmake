# `cpack` in the build tree makes a Debian package and a tarball: see docs/installing.md.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME ocelot)
set(CPACK_PACKAGE_VENDOR "The Ocelot project")
set(CPACK_PACKAGE_CONTACT "The Ocelot project" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs CUDA programs without a GPU")
set(CPACK_PACKAGE_DESCRIPTION
  "Ocelot executes the PTX of a CUDA program on the CPU, checks, profiles and\n"
  "debugs it, and is a library for analysing and transforming PTX.")
list(JOIN CPACK_PACKAGE_DESCRIPTION "" CPACK_PACKAGE_DESCRIPTION)
set(CPACK_PACKAGE_FILE_NAME ocelot-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package/BundleLibraries.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The debugger opens it if it is there, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libedit2)

include(CPack)
