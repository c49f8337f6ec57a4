#pragma once

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

inline void require(bool condition, const char* complaint) {
  if (condition) return;
  std::fprintf(stderr, "%s\n", complaint);
  std::exit(1);
}

inline void check(cudaError_t status) {
  require(status == cudaSuccess, cudaGetErrorString(status));
}

/// A line of /proc/self/status: VmRSS is the resident size, and VmHWM its peak. Unlike getrusage's
/// figure, that does not start from the parent's size.
inline long memoryBytes(const char* name) {
  std::FILE* status = std::fopen("/proc/self/status", "r");
  require(status, "cannot read /proc/self/status");
  const size_t length = std::strlen(name);
  long kilobytes = 0;
  for (char line[256]; std::fgets(line, sizeof line, status);) {
    if (std::strncmp(line, name, length) == 0) kilobytes = std::atol(line + length + 1);
  }
  std::fclose(status);
  return kilobytes * 1024;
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
