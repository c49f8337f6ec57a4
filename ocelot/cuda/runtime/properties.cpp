// cudaDeviceProp, whose layout differs from one major version to the next.

#include <algorithm>
#include <cstring>
#include <utility>
#include "ocelot/cuda/runtime/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

void fillProperties(cudaDeviceProp& p, const ocelot::executive::DeviceProperties& device) {
  // The elements of an array have consecutive attributes.
  const auto set = [&]<typename Field>(Field& field, int attribute) {
    if constexpr (std::is_array_v<Field>) {
      std::copy_n(&device.attributes[attribute], std::size(field), field);
    } else {
      field = device.attributes[attribute];
    }
  };
  p = {};
  device.name.copy(p.name, sizeof p.name - 1);
  std::ranges::copy(device.uuid, p.uuid.bytes);
  p.totalGlobalMem = device.totalMemory;
  set(p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  set(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  set(p.warpSize, cudaDevAttrWarpSize);
  set(p.memPitch, cudaDevAttrMaxPitch);
  set(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  set(p.maxThreadsDim, cudaDevAttrMaxBlockDimX);
  set(p.maxGridSize, cudaDevAttrMaxGridDimX);
  set(p.totalConstMem, cudaDevAttrTotalConstantMemory);
  set(p.major, cudaDevAttrComputeCapabilityMajor);
  set(p.minor, cudaDevAttrComputeCapabilityMinor);
  set(p.textureAlignment, cudaDevAttrTextureAlignment);
  set(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
  set(p.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  set(p.integrated, cudaDevAttrIntegrated);
  set(p.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  set(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
  set(p.maxTexture1DMipmap, cudaDevAttrMaxTexture1DMipmappedWidth);
  set(p.maxTexture2D, cudaDevAttrMaxTexture2DWidth);
  set(p.maxTexture2DMipmap, cudaDevAttrMaxTexture2DMipmappedWidth);
  set(p.maxTexture2DLinear, cudaDevAttrMaxTexture2DLinearWidth);
  set(p.maxTexture2DGather, cudaDevAttrMaxTexture2DGatherWidth);
  set(p.maxTexture3D, cudaDevAttrMaxTexture3DWidth);
  set(p.maxTexture3DAlt, cudaDevAttrMaxTexture3DWidthAlt);
  set(p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
  set(p.maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth);
  set(p.maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth);
  set(p.maxTextureCubemapLayered, cudaDevAttrMaxTextureCubemapLayeredWidth);
  set(p.maxSurface1D, cudaDevAttrMaxSurface1DWidth);
  set(p.maxSurface2D, cudaDevAttrMaxSurface2DWidth);
  set(p.maxSurface3D, cudaDevAttrMaxSurface3DWidth);
  set(p.maxSurface1DLayered, cudaDevAttrMaxSurface1DLayeredWidth);
  set(p.maxSurface2DLayered, cudaDevAttrMaxSurface2DLayeredWidth);
  set(p.maxSurfaceCubemap, cudaDevAttrMaxSurfaceCubemapWidth);
  set(p.maxSurfaceCubemapLayered, cudaDevAttrMaxSurfaceCubemapLayeredWidth);
  set(p.surfaceAlignment, cudaDevAttrSurfaceAlignment);
  set(p.concurrentKernels, cudaDevAttrConcurrentKernels);
  set(p.ECCEnabled, cudaDevAttrEccEnabled);
  set(p.pciBusID, cudaDevAttrPciBusId);
  set(p.pciDeviceID, cudaDevAttrPciDeviceId);
  set(p.pciDomainID, cudaDevAttrPciDomainId);
  set(p.tccDriver, cudaDevAttrTccDriver);
  set(p.asyncEngineCount, cudaDevAttrAsyncEngineCount);
  set(p.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  set(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  set(p.l2CacheSize, cudaDevAttrL2CacheSize);
  set(p.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
  set(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  set(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  set(p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  set(p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  set(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  set(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  set(p.managedMemory, cudaDevAttrManagedMemory);
  set(p.isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard);
  set(p.multiGpuBoardGroupID, cudaDevAttrMultiGpuBoardGroupID);
  set(p.hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported);
  set(p.pageableMemoryAccess, cudaDevAttrPageableMemoryAccess);
  set(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  set(p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  set(p.canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem);
  set(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
  set(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  set(p.pageableMemoryAccessUsesHostPageTables, cudaDevAttrPageableMemoryAccessUsesHostPageTables);
  set(p.directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost);
  set(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  set(p.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
  set(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  set(p.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
  set(p.sparseCudaArraySupported, cudaDevAttrSparseCudaArraySupported);
  set(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
  set(p.timelineSemaphoreInteropSupported, cudaDevAttrTimelineSemaphoreInteropSupported);
  set(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
  set(p.gpuDirectRDMASupported, cudaDevAttrGPUDirectRDMASupported);
  set(p.gpuDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAFlushWritesOptions);
  set(p.gpuDirectRDMAWritesOrdering, cudaDevAttrGPUDirectRDMAWritesOrdering);
  set(p.memoryPoolSupportedHandleTypes, cudaDevAttrMemoryPoolSupportedHandleTypes);
  set(p.deferredMappingCudaArraySupported, cudaDevAttrDeferredMappingCudaArraySupported);
  set(p.ipcEventSupported, cudaDevAttrIpcEventSupport);
  set(p.clusterLaunch, cudaDevAttrClusterLaunch);
  set(p.unifiedFunctionPointers, CU_DEVICE_ATTRIBUTE_UNIFIED_FUNCTION_POINTERS);
#if CUDART_VERSION >= 13000
  set(p.deviceNumaConfig, cudaDevAttrNumaConfig);
  set(p.deviceNumaId, cudaDevAttrNumaId);
  set(p.mpsEnabled, cudaDevAttrMpsEnabled);
  set(p.hostNumaId, cudaDevAttrHostNumaId);
#else
  set(p.clockRate, cudaDevAttrClockRate);
  set(p.deviceOverlap, cudaDevAttrGpuOverlap);
  set(p.kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
  set(p.computeMode, cudaDevAttrComputeMode);
  set(p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
  set(p.memoryClockRate, cudaDevAttrMemoryClockRate);
  set(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
  set(p.cooperativeMultiDeviceLaunch, cudaDevAttrCooperativeMultiDeviceLaunch);
#endif
}

/// Of the name, the least compute capability and the least memory.
int wishesMetBy(const ocelot::executive::DeviceProperties& device, const cudaDeviceProp& wanted) {
  cudaDeviceProp has;
  fillProperties(has, device);
  return int{std::strncmp(has.name, wanted.name, sizeof has.name) == 0} +
         int{std::pair(has.major, has.minor) >= std::pair(wanted.major, wanted.minor)} +
         int{has.totalGlobalMem >= wanted.totalGlobalMem};
}

}  // namespace

extern "C" cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return runtimeCall([&] { fillProperties(deref(properties), deviceOf(device).properties()); });
}

/// The first of those that meet the most wishes.
extern "C" cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return runtimeCall([&] {
    require(device && wanted);
    int most = -1;
    for (int ordinal = 0; ordinal < Platform::get().deviceCount(); ++ordinal) {
      if (const int met = wishesMetBy(deviceOf(ordinal).properties(), *wanted); met > most) {
        most = met;
        *device = ordinal;
      }
    }
  });
}
