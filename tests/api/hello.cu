// One small program, to be built in several ways.
#include <cstdio>

__managed__ int answer = 41;

__global__ void greet() { printf("the answer is %d\n", ++answer); }

int main() {
  answer += 0;
  greet<<<1, 1>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorName(status));
  return status != cudaSuccess;
}
