#include <cuda_runtime_api.h>

#include <stdexcept>

#include "tests/suites/harness/device.h"

namespace ocelot::workloads::device {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

void open() { check(cudaFree(nullptr)); }

void* allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return memory;
}

void release(void* memory) { check(cudaFree(memory)); }

void upload(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
}

void download(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

void copy(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice));
}

void clear(void* memory, size_t bytes) { check(cudaMemset(memory, 0, bytes)); }

void synchronize() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

Texture makeTexture(const float* texels, int width, int height) {
  const cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
  cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
  cudaArray_t& array = resource.res.array.array;
  check(cudaMallocArray(&array, &format, width, height));
  const size_t row = width * sizeof(float);
  check(cudaMemcpy2DToArray(array, 0, 0, texels, row, row, height, cudaMemcpyHostToDevice));

  const cudaTextureDesc sampling = {.addressMode = {cudaAddressModeClamp, cudaAddressModeClamp},
                                    .filterMode = cudaFilterModeLinear};
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void destroyTexture(Texture texture) {
  cudaResourceDesc resource = {};
  check(cudaGetTextureObjectResourceDesc(&resource, texture));
  check(cudaDestroyTextureObject(texture));
  check(cudaFreeArray(resource.res.array.array));
}

}  // namespace ocelot::workloads::device
