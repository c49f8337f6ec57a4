// Launches, function attributes and occupancy.

#include <algorithm>
#include "ocelot/cuda/runtime/api.h"
#include "ocelot/runtime/launch.h"
#include "ocelot/runtime/registry.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

cudaError_t launchStub(const void* function, dim3 grid, dim3 block, void** arguments,
                       size_t sharedBytes, cudaStream_t stream, bool cooperative) {
  return contextCall([&] {
    launch(handleOf(functionHandle(function)),
           {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, {}, sharedBytes, cooperative},
           arguments, handleOf(stream));
  });
}

CUlaunchConfig driverConfig(const cudaLaunchConfig_t& config) {
  const auto [grid, block] = std::pair(config.gridDim, config.blockDim);
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          static_cast<unsigned>(std::min<size_t>(config.dynamicSmemBytes, UINT32_MAX)),
          config.stream,
          driverForm<CUlaunchAttribute*>(config.attrs),
          config.numAttrs};
}

void fillAttributes(cudaFuncAttributes& result, const Function& function) {
  const auto set = [&](auto& field, CUfunction_attribute attribute) {
    field = function.attribute(attribute);
  };
  set(result.sharedSizeBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  set(result.constSizeBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
  set(result.localSizeBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  set(result.maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  set(result.numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS);
  set(result.ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION);
  set(result.binaryVersion, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
  set(result.cacheModeCA, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
  set(result.maxDynamicSharedSizeBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  set(result.preferredShmemCarveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  set(result.clusterDimMustBeSet, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
  set(result.requiredClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  set(result.requiredClusterHeight, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  set(result.requiredClusterDepth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  set(result.clusterSchedulingPolicyPreference,
      CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  set(result.nonPortableClusterSizeAllowed, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
}

}  // namespace

extern "C" {

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return launchStub(function, grid, block, arguments, sharedBytes, stream, false);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block,
                                        void** arguments, size_t sharedBytes, cudaStream_t stream) {
  return launchStub(function, grid, block, arguments, sharedBytes, stream, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function,
                                void** arguments) {
  return contextCall([&] {
    const CUlaunchConfig converted = driverConfig(deref(config));
    return cuLaunchKernelEx(&converted, functionHandle(function), arguments, nullptr);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return contextCall([&] {
    cudaFuncAttributes& result = deref(attributes);
    fillAttributes(result, *functionOf(functionHandle(function)));
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return contextCall([&] {
    return cuFuncSetAttribute(functionHandle(function), driverForm<CUfunction_attribute>(attribute),
                              value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache config) {
  return contextCall([&] {
    return cuFuncSetCacheConfig(functionHandle(function), driverForm<CUfunc_cache>(config));
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig config) {
  return contextCall([&] {
    return cuFuncSetSharedMemConfig(functionHandle(function), driverForm<CUsharedconfig>(config));
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return contextCall([&] { return cuFuncGetName(name, functionHandle(function)); });
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset,
                                 size_t* bytes) {
  return contextCall(
      [&] { return cuFuncGetParamInfo(functionHandle(function), index, offset, bytes); });
}

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return runtimeCall([&] {
    store(deref(kernel), Registry::instance().kernelFor(stub));
    require(*kernel != nullptr, Status::InvalidDeviceFunction);
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* stub) {
  return contextCall([&] {
    cudaKernel_t kernel = nullptr;
    check(cudaGetKernel(&kernel, stub));
    return cuKernelGetFunction(function, kernel);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks,
                                                                   const void* function,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags) {
  return contextCall([&] {
    return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, functionHandle(function),
                                                                threads, sharedBytes, flags);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
                                                                sharedBytes, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* function,
                                                      int blocks, int threads) {
  return contextCall([&] {
    return cuOccupancyAvailableDynamicSMemPerBlock(bytes, functionHandle(function), blocks,
                                                   threads);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function,
                                                 const cudaLaunchConfig_t* config) {
  return contextCall([&] {
    const CUlaunchConfig converted = driverConfig(deref(config));
    return cuOccupancyMaxPotentialClusterSize(blocks, functionHandle(function), &converted);
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function,
                                           const cudaLaunchConfig_t* config) {
  return contextCall([&] {
    const CUlaunchConfig converted = driverConfig(deref(config));
    return cuOccupancyMaxActiveClusters(clusters, functionHandle(function), &converted);
  });
}

}  // extern "C"
