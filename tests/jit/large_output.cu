// Fills more than the caches hold, from a cache line's start and from within one. The next kernel
// and the host must both see all of it, and what lies around it must stay.

#include <cstdio>
#include <vector>

constexpr int kCount = (5 << 20) + 37;
constexpr int kMargin = 64;
constexpr int kBlock = 256;

__global__ void fill(int* out, int first, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i % 1000 != 0) out[i] = first + i;
}

__global__ void negate(int* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = -data[i];
}

int main() {
  std::vector<int> host(kCount + kMargin);
  const size_t bytes = host.size() * sizeof(int);
  int* device = nullptr;
  if (cudaMalloc(&device, bytes) != cudaSuccess) return 1;
  for (const int offset : {16, 3}) {
    cudaMemset(device, 0, bytes);
    fill<<<kCount / kBlock + 1, kBlock>>>(device + offset, offset, kCount);
    negate<<<kCount / kBlock + 1, kBlock>>>(device + offset, kCount);
    if (cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
    for (int i = 0; i < kCount + kMargin; ++i) {
      const bool isStored = i >= offset && i < offset + kCount && (i - offset) % 1000 != 0;
      if (host[i] == (isStored ? -i : 0)) continue;
      std::printf("element %d is %d\n", i, host[i]);
      return 1;
    }
  }
  return 0;
}
