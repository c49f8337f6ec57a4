if(NOT OCELOT_INSTALL)
  return()
endif()
list(JOIN devices " " device_names)
set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} DEVICES=${device_names}
  CMAKE=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER} CUDACXX=${OCELOT_NVCC}
  CUDA_INCLUDE=${OCELOT_CUDA_INCLUDE_DIR} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check)

ocelot_test(install.tree SKIP_UNDER address thread BECAUSE "its projects are built without the sanitizer"
  COMMAND ${check} Tree)
ocelot_test(install.packages LONG COMMAND ${check} Packages)
ocelot_test(install.fetch_content LONG COMMAND ${check} FetchContent)
