find_package(GTest REQUIRED)
include(GoogleTest)

# tests/unit/NAME/ is the GoogleTest program NAME-tests.
file(GLOB unit_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true ${CMAKE_CURRENT_SOURCE_DIR}/unit/*)
foreach(folder IN LISTS unit_folders)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}-tests ${sources})
  # Test bodies gain nothing from optimisation, and compile three times as fast without it.
  target_compile_options(${name}-tests PRIVATE -O0)
  target_link_libraries(${name}-tests PRIVATE ocelot-core GTest::gmock GTest::gtest_main)
  set_target_properties(${name}-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}-tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST)
endforeach()
target_compile_definitions(ir-tests PRIVATE OCELOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
