// Pins what the runtime accepts for arrays, texture objects and surface objects, and copies that
// run over several rows.
// nvcc: -arch=sm_80 -std=c++17 -Wno-deprecated-declarations
#include <cuda_runtime.h>

#include <cstdio>

#define SHOW(...) std::printf("%s -> %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))

static const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>(),
                                   bytes = cudaCreateChannelDesc<unsigned char>();

static cudaResourceDesc resourceOf(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static void allocation() {
  cudaArray_t array;
  cudaMipmappedArray_t pyramid;
  SHOW(cudaMallocMipmappedArray(&pyramid, &floats, {8, 8, 0}, 0));
  SHOW(cudaGetMipmappedArrayLevel(&array, pyramid, 0));
  SHOW(cudaGetMipmappedArrayLevel(&array, pyramid, 1));
  SHOW(cudaMallocMipmappedArray(&pyramid, &floats, {8, 8, 0}, 9));
  SHOW(cudaGetMipmappedArrayLevel(&array, pyramid, 3));
  SHOW(cudaGetMipmappedArrayLevel(&array, pyramid, 4));
  SHOW(cudaGetMipmappedArrayLevel(&array, nullptr, 0));
  SHOW(cudaMallocArray(&array, &floats, 8, 8, cudaArrayLayered));
  SHOW(cudaMallocArray(&array, &floats, 8, 0, cudaArrayTextureGather));
  SHOW(cudaMalloc3DArray(&array, &floats, {8, 8, 8}, cudaArrayTextureGather));
  SHOW(cudaMalloc3DArray(&array, &floats, {8, 8, 0}, cudaArrayLayered));
  SHOW(cudaMallocArray(&array, &floats, 8, 8, 0x1000));
  SHOW(cudaMallocArray(&array, nullptr, 8, 8));
  SHOW(cudaArrayGetInfo(nullptr, nullptr, nullptr, nullptr));
}

static void copies() {
  unsigned char source[32], back[32] = {};
  for (int i = 0; i < 32; ++i) source[i] = i + 1;
  cudaArray_t a, b;
  SHOW(cudaMallocArray(&a, &bytes, 8, 4));
  SHOW(cudaMallocArray(&b, &bytes, 8, 4));
  SHOW(cudaMemcpyToArray(a, 0, 0, back, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(b, 0, 0, back, 32, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(a, 2, 1, source, 20, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(a, 2, 1, source, 23, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyArrayToArray(b, 5, 0, a, 3, 1, 18));
  SHOW(cudaMemcpyFromArray(back, b, 1, 0, 31, cudaMemcpyDeviceToHost));
  for (unsigned char byte : back) std::printf("%02x", byte);
  std::printf("\n");
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, source, 8, 4, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 8, 0, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 8, 4, 1, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 8, 4, 1, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 4, 1, cudaMemcpyHostToDevice));
}

static void objects() {
  cudaArray_t integerArray, floatArray;
  SHOW(cudaMallocArray(&integerArray, &bytes, 8, 4));
  SHOW(cudaMallocArray(&floatArray, &floats, 8, 4));
  cudaResourceDesc ofBytes = resourceOf(integerArray), ofFloats = resourceOf(floatArray),
                   ofNothing = resourceOf(nullptr);
  cudaTextureDesc point = {}, linear = {}, normalized = {}, readBack;
  linear.filterMode = cudaFilterModeLinear;
  normalized.readMode = cudaReadModeNormalizedFloat;
  cudaTextureObject_t texture;
  SHOW(cudaCreateTextureObject(&texture, &ofBytes, &linear, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &ofFloats, &normalized, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &ofNothing, &point, nullptr));
  SHOW(cudaCreateTextureObject(&texture, &ofBytes, &normalized, nullptr));
  SHOW(cudaGetTextureObjectTextureDesc(&readBack, texture));
  std::printf("read mode %d, address mode %d\n", readBack.readMode, readBack.addressMode[0]);
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaGetTextureObjectTextureDesc(&readBack, texture));

  char* memory;
  SHOW(cudaMalloc(&memory, 2048));
  cudaResourceDesc buffer = {cudaResourceTypeLinear};
  for (int offset : {256, 512}) {
    buffer.res.linear = {memory + offset, floats, 16};
    SHOW(cudaCreateTextureObject(&texture, &buffer, &point, nullptr));
  }
  cudaSurfaceObject_t surface;
  SHOW(cudaCreateSurfaceObject(&surface, &buffer));
  SHOW(cudaCreateSurfaceObject(&surface, &ofFloats));
  SHOW(cudaGetSurfaceObjectResourceDesc(&buffer, surface));
  std::printf("same array %d\n", buffer.res.array.array == floatArray);
  SHOW(cudaDestroySurfaceObject(surface));
  SHOW(cudaDestroySurfaceObject(0));
}

int main() {
  allocation();
  copies();
  objects();
}
