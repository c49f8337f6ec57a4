// A vector sum, to be linked in many ways: with main.c, or into a library.
#include <cstdio>
#include <vector>

namespace {

__device__ int bias = 100;

__global__ void add(const int* a, const int* b, int* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sum[i] = a[i] + b[i] + bias;
  if (i == 0) printf("kernel ran\n");
}

}  // namespace

/// The runtime has no function of this name, so it must be left alone.
extern "C" __attribute__((noinline)) int cudaOwnCount() {
  static volatile int count = 1000;
  return count;
}

extern "C" int runAdd() {
  const int count = cudaOwnCount();
  const size_t bytes = count * sizeof(int);
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = i;
  int* input = nullptr;
  int* sum = nullptr;
  cudaFuncAttributes attributes = {};
  cudaMalloc(&input, bytes);
  cudaMalloc(&sum, bytes);
  cudaMemcpy(input, values.data(), bytes, cudaMemcpyHostToDevice);
  add<<<4, 256>>>(input, input, sum, count);
  cudaFuncGetAttributes(&attributes, add);
  cudaMemcpy(values.data(), sum, bytes, cudaMemcpyDeviceToHost);
  cudaFree(input);
  cudaFree(sum);
  const cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) {
    std::printf("last %d, up to %d threads\n", values.back(), attributes.maxThreadsPerBlock);
  } else {
    std::puts(cudaGetErrorName(status));
  }
  std::fflush(stdout);
  return status != cudaSuccess;
}
