#include <algorithm>
#include <utility>

#include "ocelot/executive/host/host_adapter.h"

namespace ocelot::executive {
namespace {

using enum DeviceAttribute;

/// What an H100 reports, less the features that the CPU devices lack.
constexpr std::pair<DeviceAttribute, int> kFixedAttributes[] = {
    {MaxThreadsPerBlock, 1024},
    {MaxBlockDimX, 1024},
    {MaxBlockDimY, 1024},
    {MaxBlockDimZ, 64},
    {MaxGridDimX, 2147483647},
    {MaxGridDimY, 65535},
    {MaxGridDimZ, 65535},
    {MaxSharedMemoryPerBlock, 49152},
    {TotalConstantMemory, 65536},
    {WarpSize, 32},
    {MaxPitch, 2147483647},
    {MaxRegistersPerBlock, 65536},
    {ClockRate, 1980000},
    {TextureAlignment, 512},
    {GpuOverlap, 1},
    {CanMapHostMemory, 1},
    {MaxTexture1DWidth, 131072},
    {MaxTexture2DWidth, 131072},
    {MaxTexture2DHeight, 65536},
    {MaxTexture3DWidth, 16384},
    {MaxTexture3DHeight, 16384},
    {MaxTexture3DDepth, 16384},
    {MaxTexture2DLayeredWidth, 32768},
    {MaxTexture2DLayeredHeight, 32768},
    {MaxTexture2DLayeredLayers, 2048},
    {SurfaceAlignment, 512},
    {ConcurrentKernels, 1},
    {MemoryClockRate, 2619000},
    {GlobalMemoryBusWidth, 5120},
    {L2CacheSize, 52428800},
    {MaxThreadsPerMultiprocessor, 2048},
    {AsyncEngineCount, 3},
    {UnifiedAddressing, 1},
    {MaxTexture1DLayeredWidth, 32768},
    {MaxTexture1DLayeredLayers, 2048},
    {CanTex2DGather, 1},
    {MaxTexture2DGatherWidth, 32768},
    {MaxTexture2DGatherHeight, 32768},
    {MaxTexture3DWidthAlternate, 8192},
    {MaxTexture3DHeightAlternate, 8192},
    {MaxTexture3DDepthAlternate, 32768},
    {TexturePitchAlignment, 32},
    {MaxTextureCubemapWidth, 32768},
    {MaxTextureCubemapLayeredWidth, 32768},
    {MaxTextureCubemapLayeredLayers, 2046},
    {MaxSurface1DWidth, 32768},
    {MaxSurface2DWidth, 131072},
    {MaxSurface2DHeight, 65536},
    {MaxSurface3DWidth, 16384},
    {MaxSurface3DHeight, 16384},
    {MaxSurface3DDepth, 16384},
    {MaxSurface1DLayeredWidth, 32768},
    {MaxSurface1DLayeredLayers, 2048},
    {MaxSurface2DLayeredWidth, 32768},
    {MaxSurface2DLayeredHeight, 32768},
    {MaxSurface2DLayeredLayers, 2048},
    {MaxSurfaceCubemapWidth, 32768},
    {MaxSurfaceCubemapLayeredWidth, 32768},
    {MaxSurfaceCubemapLayeredLayers, 2046},
    {MaxTexture1DLinearWidth, 268435456},
    {MaxTexture2DLinearWidth, 131072},
    {MaxTexture2DLinearHeight, 65000},
    {MaxTexture2DLinearPitch, 2097120},
    {MaxTexture2DMipmappedWidth, 32768},
    {MaxTexture2DMipmappedHeight, 32768},
    {MaxTexture1DMipmappedWidth, 32768},
    {StreamPrioritiesSupported, 1},
    {GlobalL1CacheSupported, 1},
    {LocalL1CacheSupported, 1},
    {MaxSharedMemoryPerMultiprocessor, 233472},
    {MaxRegistersPerMultiprocessor, 65536},
    {ManagedMemory, 1},
    {SingleToDoublePrecisionPerfRatio, 2},
    {ConcurrentManagedAccess, 1},
    {ComputePreemptionSupported, 1},
    {CanUseHostPointerForRegisteredMem, 1},
    {CooperativeLaunch, 1},
    {MaxSharedMemoryPerBlockOptin, 232448},
    {HostRegisterSupported, 1},
    {VirtualAddressManagementSupported, 1},
    {MaxBlocksPerMultiprocessor, 32},
    {GenericCompressionSupported, 1},
    {MaxPersistingL2CacheSize, 32768000},
    {MaxAccessPolicyWindowSize, 134217728},
    {ReservedSharedMemoryPerBlock, 1024},
    {ReadOnlyHostRegisterSupported, 1},
    {MemoryPoolsSupported, 1},
    {HandleTypePosixFileDescriptorSupported, 1},
    {MemoryPoolSupportedHandleTypes, 1},
    {TimelineSemaphoreInteropSupported, 1},
    {IpcEventSupported, 1},
    {CanUse64BitStreamMemOps, 1},
    {CanUseStreamWaitValueNor, 1},
    {MemSyncDomainCount, 4},
    {NumaId, -1},
};

}  // namespace

DeviceProperties describeHostDevice(const HostSettings& settings) {
  DeviceProperties properties{.name = settings.name, .totalMemory = settings.memoryBytes};
  std::ranges::copy(std::string_view("Ocelot device"), properties.uuid.begin());
  properties.uuid.back() = static_cast<char>(settings.index);
  for (const auto& [attribute, value] : kFixedAttributes) {
    properties.set(attribute, value);
  }
  properties.set(MultiprocessorCount, static_cast<int>(settings.multiprocessors));
  properties.set(ComputeCapabilityMajor, static_cast<int>(settings.capability / 10));
  properties.set(ComputeCapabilityMinor, static_cast<int>(settings.capability % 10));
  properties.set(ClusterLaunch, settings.capability >= 90);
  properties.set(PageableMemoryAccess, settings.hostPointers);
  properties.set(PciBusId, static_cast<int>(settings.index) + 1);
  return properties;
}

}  // namespace ocelot::executive
