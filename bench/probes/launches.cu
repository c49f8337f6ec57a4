// Times launches whose memory does not depend on their grid, and prints the seconds of one and the
// process's peak resident bytes.
//
//   launches empty COUNT    queues COUNT launches of an empty kernel, and then waits
//   launches grid BLOCKS    one launch, of a kernel with shared memory and a barrier
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "bench/probes/support.h"

constexpr int kBlock = 256;
constexpr int kRounds = 5;

__global__ void empty() {}

// Counts the blocks.
__global__ void countBlocks(unsigned* count) {
  __shared__ unsigned values[kBlock];
  values[threadIdx.x] = blockIdx.x + threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(count, values[1] - values[0]);
}

template <typename Launch>
double bestSeconds(Launch launch) {
  double best = secondsOf(launch);
  for (int round = 0; round < kRounds; ++round) best = fmin(best, secondsOf(launch));
  return best;
}

double timeEmptyLaunch(int count) {
  const auto launchAll = [=] {
    for (int i = 0; i < count; ++i) empty<<<1, 1>>>();
  };
  return bestSeconds(launchAll) / count;
}

double timeGrid(int blocks) {
  unsigned* count = nullptr;
  check(cudaMallocManaged(&count, sizeof *count));
  *count = 0;
  const double seconds = bestSeconds([=] { countBlocks<<<blocks, kBlock>>>(count); });
  require(*count == (kRounds + 1u) * blocks, "the count of blocks is wrong");
  check(cudaFree(count));
  return seconds;
}

int main(int argc, char** argv) {
  const int count = argc == 3 ? std::atoi(argv[2]) : 0;
  const bool isGrid = count > 0 && std::strcmp(argv[1], "grid") == 0;
  require(isGrid || (count > 0 && std::strcmp(argv[1], "empty") == 0),
          "usage: launches empty|grid COUNT");
  const double seconds = isGrid ? timeGrid(count) : timeEmptyLaunch(count);
  std::printf("%.12f %ld\n", seconds, memoryBytes("VmHWM"));
}
