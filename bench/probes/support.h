#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

inline void require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::exit(1);
}

inline void check(cudaError_t status) {
  require(status == cudaSuccess, cudaGetErrorString(status));
}

inline double secondsNow() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

/// The wall time of `queue` and of the work that it gives the device.
template <typename Queue>
double secondsOf(Queue queue) {
  const double start = secondsNow();
  queue();
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  return secondsNow() - start;
}
