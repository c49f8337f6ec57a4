#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace ocelot::executive {

/// Numbered like `CUdevice_attribute` and `cudaDeviceAttr`. Those without a name here are 0 on the
/// CPU devices.
enum class DeviceAttribute : uint8_t {
  MaxThreadsPerBlock = 1,
  MaxBlockDimX = 2,
  MaxBlockDimY = 3,
  MaxBlockDimZ = 4,
  MaxGridDimX = 5,
  MaxGridDimY = 6,
  MaxGridDimZ = 7,
  MaxSharedMemoryPerBlock = 8,
  TotalConstantMemory = 9,
  WarpSize = 10,
  MaxPitch = 11,
  MaxRegistersPerBlock = 12,
  ClockRate = 13,
  TextureAlignment = 14,
  GpuOverlap = 15,
  MultiprocessorCount = 16,
  CanMapHostMemory = 19,
  MaxTexture1DWidth = 21,
  MaxTexture2DWidth = 22,
  MaxTexture2DHeight = 23,
  MaxTexture3DWidth = 24,
  MaxTexture3DHeight = 25,
  MaxTexture3DDepth = 26,
  MaxTexture2DLayeredWidth = 27,
  MaxTexture2DLayeredHeight = 28,
  MaxTexture2DLayeredLayers = 29,
  SurfaceAlignment = 30,
  ConcurrentKernels = 31,
  PciBusId = 33,
  MemoryClockRate = 36,
  GlobalMemoryBusWidth = 37,
  L2CacheSize = 38,
  MaxThreadsPerMultiprocessor = 39,
  AsyncEngineCount = 40,
  UnifiedAddressing = 41,
  MaxTexture1DLayeredWidth = 42,
  MaxTexture1DLayeredLayers = 43,
  CanTex2DGather = 44,
  MaxTexture2DGatherWidth = 45,
  MaxTexture2DGatherHeight = 46,
  MaxTexture3DWidthAlternate = 47,
  MaxTexture3DHeightAlternate = 48,
  MaxTexture3DDepthAlternate = 49,
  TexturePitchAlignment = 51,
  MaxTextureCubemapWidth = 52,
  MaxTextureCubemapLayeredWidth = 53,
  MaxTextureCubemapLayeredLayers = 54,
  MaxSurface1DWidth = 55,
  MaxSurface2DWidth = 56,
  MaxSurface2DHeight = 57,
  MaxSurface3DWidth = 58,
  MaxSurface3DHeight = 59,
  MaxSurface3DDepth = 60,
  MaxSurface1DLayeredWidth = 61,
  MaxSurface1DLayeredLayers = 62,
  MaxSurface2DLayeredWidth = 63,
  MaxSurface2DLayeredHeight = 64,
  MaxSurface2DLayeredLayers = 65,
  MaxSurfaceCubemapWidth = 66,
  MaxSurfaceCubemapLayeredWidth = 67,
  MaxSurfaceCubemapLayeredLayers = 68,
  MaxTexture1DLinearWidth = 69,
  MaxTexture2DLinearWidth = 70,
  MaxTexture2DLinearHeight = 71,
  MaxTexture2DLinearPitch = 72,
  MaxTexture2DMipmappedWidth = 73,
  MaxTexture2DMipmappedHeight = 74,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
  MaxTexture1DMipmappedWidth = 77,
  StreamPrioritiesSupported = 78,
  GlobalL1CacheSupported = 79,
  LocalL1CacheSupported = 80,
  MaxSharedMemoryPerMultiprocessor = 81,
  MaxRegistersPerMultiprocessor = 82,
  ManagedMemory = 83,
  SingleToDoublePrecisionPerfRatio = 87,
  PageableMemoryAccess = 88,
  ConcurrentManagedAccess = 89,
  ComputePreemptionSupported = 90,
  CanUseHostPointerForRegisteredMem = 91,
  CooperativeLaunch = 95,
  MaxSharedMemoryPerBlockOptin = 97,
  HostRegisterSupported = 99,
  VirtualAddressManagementSupported = 102,
  HandleTypePosixFileDescriptorSupported = 103,
  MaxBlocksPerMultiprocessor = 106,
  GenericCompressionSupported = 107,
  MaxPersistingL2CacheSize = 108,
  MaxAccessPolicyWindowSize = 109,
  ReservedSharedMemoryPerBlock = 111,
  ReadOnlyHostRegisterSupported = 113,
  TimelineSemaphoreInteropSupported = 114,
  MemoryPoolsSupported = 115,
  MemoryPoolSupportedHandleTypes = 119,
  ClusterLaunch = 120,
  CanUse64BitStreamMemOps = 122,
  CanUseStreamWaitValueNor = 123,
  IpcEventSupported = 125,
  MemSyncDomainCount = 126,
  NumaId = 131,
};

struct DeviceProperties {
  /// One more than the highest attribute of CUDA 13.0.
  static constexpr int kAttributeCount = 148;

  std::string name;
  std::array<char, 16> uuid = {};
  uint64_t totalMemory = 0;
  std::array<int, kAttributeCount> attributes = {};

  int operator[](DeviceAttribute attribute) const {
    return attributes[static_cast<size_t>(attribute)];
  }
  void set(DeviceAttribute attribute, int value) {
    attributes[static_cast<size_t>(attribute)] = value;
  }
  /// 90 for 9.0.
  unsigned capability() const {
    return 10 * (*this)[DeviceAttribute::ComputeCapabilityMajor] +
           (*this)[DeviceAttribute::ComputeCapabilityMinor];
  }
};

}  // namespace ocelot::executive
