// The pass inside a CUDA program. `divide` ends well although thread 3 divides by zero, and
// `divide checked` does not.
#include <cstdio>

#include "ocelot/api/ocelot.h"
#include "trap_zero_divisors.h"

__global__ void divide(int* quotients) { quotients[threadIdx.x] = 60 / (3 - int(threadIdx.x)); }

int main(int argc, char**) {
  TrapZeroDivisors pass;
  // A program's kernels are loaded when the first of them is used, so this is in time.
  if (argc > 1) ocelot::addPTXPass(pass);

  int* quotients = nullptr;
  cudaMallocManaged(&quotients, 4 * sizeof(int));
  for (const int threads : {3, 4}) {
    divide<<<1, threads>>>(quotients);
    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("%d threads: %s\n", threads, cudaGetErrorString(status));
    if (status != cudaSuccess) return 1;
    std::printf("%d %d %d\n", quotients[0], quotients[1], quotients[2]);
  }
}
