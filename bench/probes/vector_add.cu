// The first program that one writes in CUDA. It is timed from outside, as a whole process.
#include "bench/probes/support.h"

constexpr int kCount = 50000;
constexpr int kBlock = 256;

__global__ void add(float* c, const float* a, const float* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

float a[kCount], b[kCount], c[kCount];

int main() {
  for (int i = 0; i < kCount; ++i) {
    a[i] = i;
    b[i] = 2 * i;
  }
  float *deviceA = nullptr, *deviceB = nullptr, *deviceC = nullptr;
  check(cudaMalloc(&deviceA, sizeof a));
  check(cudaMalloc(&deviceB, sizeof b));
  check(cudaMalloc(&deviceC, sizeof c));
  check(cudaMemcpy(deviceA, a, sizeof a, cudaMemcpyHostToDevice));
  check(cudaMemcpy(deviceB, b, sizeof b, cudaMemcpyHostToDevice));
  add<<<(kCount + kBlock - 1) / kBlock, kBlock>>>(deviceC, deviceA, deviceB, kCount);
  check(cudaGetLastError());
  check(cudaMemcpy(c, deviceC, sizeof c, cudaMemcpyDeviceToHost));
  for (int i = 0; i < kCount; ++i) require(c[i] == 3 * i, "the sum is wrong");
  check(cudaFree(deviceA));
  check(cudaFree(deviceB));
  check(cudaFree(deviceC));
}
