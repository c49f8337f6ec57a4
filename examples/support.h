// What the examples share: error checks, timing and their size argument.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

/// The time that the device takes for what `work` launches.
template <typename Work>
float millisecondsOf(Work work) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  check(cudaEventRecord(start));
  work();
  check(cudaGetLastError());
  check(cudaEventRecord(stop));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return milliseconds;
}

/// The program's only argument, a number from 1 to `limit`, or `fallback` if it has none.
inline int sizeArgument(int argc, char** argv, int fallback, int limit) {
  if (argc == 1) return fallback;
  char* end = nullptr;
  const long size = std::strtol(argv[1], &end, 10);
  if (argc == 2 && *end == '\0' && size >= 1 && size <= limit) return static_cast<int>(size);
  std::fprintf(stderr, "usage: %s [SIZE], where SIZE is from 1 to %d\n", argv[0], limit);
  std::exit(2);
}
