// Choosing, querying, limiting and resetting devices.

#include "ocelot/cuda/runtime/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  if (count) {
    *count = 0;
  }
  return runtimeCall([&] { return cuDeviceGetCount(count); });
}

cudaError_t cudaGetDevice(int* device) {
  return runtimeCall([&] { deref(device) = currentDevice(); });
}

cudaError_t cudaSetDevice(int device) {
  return runtimeCall([&] {
    check(cuCtxSetCurrent(primaryOf(device)));
    ThreadState::get().defaultDevice = device;
  });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return runtimeCall([&] {
    require(flags <= cudaInitDeviceFlagsAreValid);
    primaryOf(device);
    return flags ? cuDevicePrimaryCtxSetFlags_v2(device, deviceFlags) : CUDA_SUCCESS;
  });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return runtimeCall([&] {
    require(count == 0 || (count > 0 && devices));
    for (int i = 0; i < count; ++i) {
      deviceOf(devices[i]);
    }
    ThreadState::get().defaultDevice = count == 0 ? 0 : devices[0];
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return runtimeCall([&] { return cuDevicePrimaryCtxSetFlags_v2(currentDevice(), flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return runtimeCall([&] {
    const VisibleDevice& device = deviceOf(currentDevice());
    // Mapping is always on, yet CUDA does not say so between a reset and the next use.
    const bool justReset = !ThreadState::get().contexts.empty() && !device.isPrimaryActive();
    deref(flags) = device.primaryFlags() | (justReset ? 0 : cudaDeviceMapHost);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return runtimeCall([&] {
    return cuDeviceGetAttribute(value, driverForm<CUdevice_attribute>(attribute), device);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return runtimeCall([&] { return cuDeviceGetPCIBusId(text, length, device); });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return runtimeCall([&] { return cuDeviceGetByPCIBusId(device, text); });
}

cudaError_t cudaDeviceSynchronize() { return contextCall(cuCtxSynchronize); }

cudaError_t cudaDeviceReset() {
  return runtimeCall([] { deviceOf(currentDevice()).resetPrimary(); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return contextCall([&] { return cuCtxGetLimit(value, driverForm<CUlimit>(limit)); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return contextCall([&] { return cuCtxSetLimit(driverForm<CUlimit>(limit), value); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return contextCall([&] { return cuCtxGetCacheConfig(driverForm<CUfunc_cache*>(config)); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return contextCall([&] { return cuCtxSetCacheConfig(driverForm<CUfunc_cache>(config)); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return contextCall([&] { return cuCtxGetSharedMemConfig(driverForm<CUsharedconfig*>(config)); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return contextCall([&] { return cuCtxSetSharedMemConfig(driverForm<CUsharedconfig>(config)); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return contextCall([&] { return cuCtxGetStreamPriorityRange(least, greatest); });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return contextCall(cuCtxResetPersistingL2Cache); }

cudaError_t cudaDeviceCanAccessPeer(int* possible, int device, int peer) {
  return runtimeCall([&] { return cuDeviceCanAccessPeer(possible, device, peer); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int source,
                                      int destination) {
  return runtimeCall([&] {
    return cuDeviceGetP2PAttribute(value, driverForm<CUdevice_P2PAttribute>(attribute), source,
                                   destination);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return contextCall([&] { return cuCtxEnablePeerAccess(primaryOf(peer), flags); });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return contextCall([&] { return cuCtxDisablePeerAccess(primaryOf(peer)); });
}

}  // extern "C"
