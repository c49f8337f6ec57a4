#include <cstdio>

__device__ int total;

__global__ void sumIndices() { atomicAdd(&total, blockIdx.x * blockDim.x + threadIdx.x); }

int main() {
  int sum = 0;
  sumIndices<<<10, 100>>>();
  const cudaError_t status = cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  std::printf("%s, sum %d\n", cudaGetErrorString(status), sum);
  return status == cudaSuccess && sum == 999 * 1000 / 2 ? 0 : 1;
}
