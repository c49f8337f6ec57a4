// Prints the order in which the warps of a grid pass two points.

#include <cstdio>

constexpr int kBlocks = 6;
constexpr int kWarps = 4;
constexpr int kEntries = 2 * kBlocks * kWarps;

__managed__ int order[kEntries];
__device__ int next;

__global__ void note() {
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x % 32 == 0) order[atomicAdd(&next, 1)] = blockIdx.x * kWarps + threadIdx.x / 32;
    __syncthreads();
  }
}

int main() {
  note<<<kBlocks, 32 * kWarps>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int i = 0; i < kEntries; ++i) std::printf("%d ", order[i]);
}
