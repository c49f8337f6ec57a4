// Clocks move forward, agree with each other and with the host's, and can be waited on.
#include <chrono>

#include "common.h"

__device__ unsigned long long global_timer() {
  unsigned long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}

__global__ void wait_cycles(long long cycles, unsigned* went_back, unsigned long long* elapsed) {
  unsigned long long began = global_timer();
  long long start = clock64(), last = start;
  unsigned low = clock();
  while (last - start < cycles) {
    __nanosleep(100);
    long long now = clock64();
    if (now < last) atomicAdd(went_back, 1);
    last = now;
  }
  if (unsigned(clock()) == low) atomicAdd(went_back, 1);
  atomicMax(elapsed, global_timer() - began);
}

int main() {
  int kilohertz = 0;
  CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  Buffer<unsigned> went_back(1);
  Buffer<unsigned long long> elapsed(1);
  auto began = std::chrono::steady_clock::now();
  wait_cycles<<<2, 40>>>(20ll * kilohertz, went_back, elapsed);
  SYNC();
  double host = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  double device = elapsed.host()[0] * 1e-9;
  require(went_back.host()[0] == 0, "the cycle counters only advance");
  require(device > 0.019, "20 ms of cycles take that long on the global timer");
  require(device < host + 0.001, "the global timer does not outrun the host");
}
