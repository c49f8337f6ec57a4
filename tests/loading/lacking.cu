// Reaches an instruction and a call that Ocelot lacks, beside a kernel that is fine.
#include <cstdio>

__device__ __noinline__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }

__global__ void refused() { fence(); }

__global__ void fine(int* value) { *value = 1; }

int main() {
  std::puts("started");
  return cudaDeviceGetNvSciSyncAttributes(nullptr, 0, 0);
}
