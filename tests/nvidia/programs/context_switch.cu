// Memory, a variable, a managed allocation and a texture move to the other device and back.
// nvcc: -std=c++20 -I../../.. -cudart=none -locelot
#include <cuda_runtime.h>

#include <cstdio>

#include "must.cuh"
#include "ocelot/api/ocelot.h"

__device__ int calls;

__global__ void append(int* digits, int* managed, cudaTextureObject_t texture) {
  *digits = *digits * 10 + tex2D<int>(texture, ++calls, 1);
  *managed += *digits;
}

int main() {
  const int texels[2][4] = {{}, {0, 7, 8, 9}};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  const cudaTextureDesc sampling = {};
  cudaResourceDesc resource = {.resType = cudaResourceTypeArray};
  cudaTextureObject_t texture = 0;
  int *digits = nullptr, *managed = nullptr;
  MUST(cudaMallocArray(&resource.res.array.array, &format, 4, 2));
  MUST(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 16, 16, 2, cudaMemcpyDefault));
  MUST(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  MUST(cudaMalloc(&digits, sizeof *digits));
  MUST(cudaMemset(digits, 0, sizeof *digits));
  MUST(cudaMallocManaged(&managed, sizeof *managed));
  *managed = 0;

  for (int turn = 0; turn < 3; ++turn) {
    int value = 0;
    append<<<1, 1>>>(digits, managed, texture);
    MUST(cudaMemcpy(&value, digits, sizeof value, cudaMemcpyDefault));
    std::printf("%d, and %d in all\n", value, *managed);

    const ocelot::PointerMap map = ocelot::contextSwitch(1 - turn % 2, turn % 2);
    const auto moved = [&]<typename T>(T old) {
      const auto found = map.find(reinterpret_cast<void*>(old));
      return found == map.end() ? old : reinterpret_cast<T>(found->second);
    };
    digits = moved(digits);
    managed = moved(managed);
    texture = moved(texture);
    MUST(cudaSetDevice(1 - turn % 2));
  }
}
