add_library(mock-driver MODULE mock_driver.cpp)
target_include_directories(mock-driver SYSTEM PRIVATE ${OCELOT_CUDA_INCLUDE_DIR})
target_link_libraries(mock-driver PRIVATE ocelot-options ${CMAKE_DL_LIBS})
target_compile_definitions(mock-driver PRIVATE OCELOT_STAND_IN="$<TARGET_FILE:ocelot-libcuda>")
set_target_properties(mock-driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(check ${CMAKE_COMMAND} -E env BUILD_FOLDER=${PROJECT_BINARY_DIR} NVCC=${OCELOT_NVCC}
    PROGRAM_CACHE=${OCELOT_PROGRAM_CACHE} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/check)
ocelot_test(nvidia.refusals COMMAND ${check} Refusals)

foreach(name programs programs_after_passes suites suites_after_passes machine_code other_builds
             two_devices block_counts)
  ocelot_test(gpu.${name} COMMAND ${check} Gpu.test_${name}
              PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endforeach()

# The device's own code over a mock of the driver. These say nothing about a real GPU.
set(replay ${CMAKE_COMMAND} -E env NVCC=${OCELOT_NVCC}
    LIBRARY_PATH=${OCELOT_STAND_IN_FOLDER}:${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${Python3_EXECUTABLE}
    ${PROJECT_SOURCE_DIR}/tests/hardware/programs/replay --cache ${OCELOT_PROGRAM_CACHE}
    --timeout 600)
set(on_mock -- ${ocelot} run --device nvidia --nvidia-driver $<TARGET_FILE:mock-driver>)
foreach(program
    api/arrays api/driver_modules api/driver_virtual_memory api/events api/function_attributes
    api/graph_capture api/graph_conditionals api/graph_nodes api/graph_updates
    api/host_memory api/interprocess
    api/memory_pools api/pitched_copies api/sticky_errors api/stream_ordering api/stream_services
    api/symbols api/texture_objects kernels/cluster_shared_memory
    kernels/groups_grid_sync kernels/surfaces kernels/texture_geometries kernels/texture_levels)
  string(REPLACE / . title ${program})
  ocelot_test(nvidia.mock.${title} ${needs_second_ocelot}
    COMMAND ${replay} --match "^${program}$" ${on_mock} -- PROPERTIES FIXTURES_REQUIRED ${title})
endforeach()
ocelot_test(nvidia.mock.no_gpu ${needs_second_ocelot} COMMAND ${check} Mocked)
ocelot_test(nvidia.mock.two_devices ${needs_second_ocelot}
  COMMAND ${replay} --cases ${CMAKE_CURRENT_SOURCE_DIR}/programs ${on_mock} --device-count 2 --)
