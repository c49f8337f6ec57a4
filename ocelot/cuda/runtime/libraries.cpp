// Code that a program loads by itself.

#include "ocelot/cuda/runtime/api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

extern "C" {

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* options,
                                void** values, unsigned count, cudaLibraryOption* libraryOptions,
                                void** libraryValues, unsigned libraryCount) {
  return runtimeCall([&] {
    return cuLibraryLoadData(library, image, driverForm<CUjit_option*>(options), values, count,
                             driverForm<CUlibraryOption*>(libraryOptions), libraryValues,
                             libraryCount);
  });
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path,
                                    cudaJitOption* options, void** values, unsigned count,
                                    cudaLibraryOption* libraryOptions, void** libraryValues,
                                    unsigned libraryCount) {
  return runtimeCall([&] {
    return cuLibraryLoadFromFile(library, path, driverForm<CUjit_option*>(options), values, count,
                                 driverForm<CUlibraryOption*>(libraryOptions), libraryValues,
                                 libraryCount);
  });
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  return runtimeCall([&] { return cuLibraryUnload(library); });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name) {
  return runtimeCall([&] { return cuLibraryGetKernel(kernel, library, name); });
}

cudaError_t cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library) {
  return runtimeCall([&] { return cuLibraryGetKernelCount(count, library); });
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count,
                                        cudaLibrary_t library) {
  return runtimeCall([&] { return cuLibraryEnumerateKernels(kernels, count, library); });
}

cudaError_t cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library,
                                 const char* name) {
  return contextCall(
      [&] { return cuLibraryGetGlobal(driverForm<CUdeviceptr*>(pointer), bytes, library, name); });
}

cudaError_t cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library,
                                  const char* name) {
  return contextCall(
      [&] { return cuLibraryGetManaged(driverForm<CUdeviceptr*>(pointer), bytes, library, name); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute,
                                            int value, int device) {
  return runtimeCall([&] {
    return cuKernelSetAttribute(driverForm<CUfunction_attribute>(attribute), value, kernel, device);
  });
}

}  // extern "C"
