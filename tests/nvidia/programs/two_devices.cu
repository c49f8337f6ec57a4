// Two devices of any kinds: each runs kernels on its own memory and variables, and copies, fills
// and events cross between them in the streams of both. They share a managed variable.
#include <cuda_runtime.h>

#include <cstdio>

#include "must.cuh"

constexpr int kCount = 1 << 16;
constexpr size_t kBytes = kCount * sizeof(int);

__device__ int launches;
__managed__ int allLaunches = 100;

__global__ void append(int* digits, int digit) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  digits[index] = digits[index] * 10 + digit;
  if (index == 0) ++launches, ++allLaunches;
}

struct Side {
  int* memory;
  cudaStream_t stream;
  cudaEvent_t event;
} sides[2];

void run(int device, int digit) {
  MUST(cudaSetDevice(device));
  append<<<kCount / 256, 256, 0, sides[device].stream>>>(sides[device].memory, digit);
  MUST(cudaEventRecord(sides[device].event, sides[device].stream));
}

void show(const char* what, int device) {
  static int values[kCount];
  MUST(cudaMemcpy(values, sides[device].memory, kBytes, cudaMemcpyDefault));
  std::printf("%s: %d to %d\n", what, values[0], values[kCount - 1]);
}

int main() {
  int count = 0;
  MUST(cudaGetDeviceCount(&count));
  std::printf("%d devices\n", count);
  for (int device = 0; device < 2; ++device) {
    MUST(cudaSetDevice(device));
    MUST(cudaMalloc(&sides[device].memory, kBytes));
    MUST(cudaStreamCreate(&sides[device].stream));
    MUST(cudaEventCreate(&sides[device].event));
  }
  for (int from = 0; from < 2; ++from) {
    const int to = 1 - from;
    Side &source = sides[from], &target = sides[to];
    MUST(cudaSetDevice(to));
    MUST(cudaMemset(source.memory, 0, kBytes));
    MUST(cudaDeviceSynchronize());

    run(from, 1);
    MUST(cudaSetDevice(to));
    MUST(cudaStreamWaitEvent(target.stream, source.event));
    MUST(cudaMemcpyPeerAsync(target.memory, to, source.memory, from, kBytes, target.stream));
    run(to, 2);
    MUST(cudaMemcpyAsync(source.memory, target.memory, kBytes, cudaMemcpyDefault, target.stream));
    MUST(cudaStreamSynchronize(target.stream));
    show("there and back", from);

    run(from, 3);
    MUST(cudaMemcpyPeer(target.memory, to, source.memory, from, kBytes));
    show("a synchronous copy", to);
  }
  std::printf("the managed variable is %d\n", allLaunches);
  for (int device = 0; device < 2; ++device) {
    MUST(cudaSetDevice(device));
    MUST(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    std::printf("device %d has run %d kernels\n", device, count);
    MUST(cudaFree(sides[device].memory));
    MUST(cudaDeviceReset());
  }
}
