// Uses CUDA before and after `main`, when a static runtime's own constructors and destructors run,
// and leaves a kernel running that never ends.
#include <cstdio>

__global__ void increment(int* value) { ++*value; }

__global__ void spin(volatile int* flag) {
  while (*flag == 0) {
  }
}

struct Counter {
  int* value = nullptr;

  Counter() {
    cudaMallocManaged(&value, sizeof *value);
    *value = 40;
  }

  ~Counter() {
    increment<<<1, 1>>>(value);
    const cudaError_t status = cudaStreamSynchronize(nullptr);
    std::printf("%d %s\n", *value, cudaGetErrorName(status));
    int* flag = nullptr;
    cudaMalloc(&flag, sizeof *flag);
    cudaMemset(flag, 0, sizeof *flag);
    spin<<<1, 1>>>(flag);
  }
} counter;

int main() { increment<<<1, 1>>>(counter.value); }
