// Sorts a batch of arrays with Batcher's bitonic network. Steps that stay within a tile run in
// shared memory, and the wider ones in global memory.
#include <algorithm>

#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kTile = 2 * kBlock;
constexpr int kLength = 4 * kTile;

// The lower index of the pair that a thread compares.
__device__ int lowerOf(int thread, int stride) { return 2 * thread - (thread & (stride - 1)); }

// Runs are sorted up and down in turns, but whole arrays all go up.
__device__ bool ascends(int index, int run) { return run == kLength || (index & run) == 0; }

// Makes sorted runs of each length from firstRun to lastRun, given that all wider steps are done.
__global__ void mergeInTiles(unsigned* out, const unsigned* in, int firstRun, int lastRun) {
  __shared__ unsigned keys[kTile];
  int t = threadIdx.x, start = blockIdx.x * kTile;
  keys[t] = in[start + t];
  keys[t + kBlock] = in[start + t + kBlock];
  for (int run = firstRun; run <= lastRun; run *= 2) {
    for (int stride = min(run / 2, kBlock); stride > 0; stride /= 2) {
      __syncthreads();
      int i = lowerOf(t, stride);
      unsigned a = keys[i], b = keys[i + stride];
      if ((a > b) == ascends(start + i, run)) {
        keys[i] = b;
        keys[i + stride] = a;
      }
    }
  }
  __syncthreads();
  out[start + t] = keys[t];
  out[start + t + kBlock] = keys[t + kBlock];
}

__global__ void mergeAcrossTiles(unsigned* keys, int run, int stride) {
  int i = lowerOf(blockIdx.x * blockDim.x + threadIdx.x, stride);
  unsigned a = keys[i], b = keys[i + stride];
  if ((a > b) == ascends(i, run)) {
    keys[i] = b;
    keys[i + stride] = a;
  }
}

namespace ocelot::workloads {

static void reference(unsigned* out, const unsigned* in, int n) {
#pragma omp parallel for
  for (int start = 0; start < n; start += kLength) {
    std::copy_n(in + start, kLength, out + start);
    std::sort(out + start, out + start + kLength);
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kLength, 2 * kLength * size), tiles = n / kTile;
  const auto in = harness.random<unsigned>(n, 0, 0x1p32), out = harness.output<unsigned>(n);
  const double levels = std::log2(kLength);
  harness.run(
      {.operations = n * levels * (levels + 1) / 2, .bytes = 8.0 * n},
      [&] {
        LAUNCH(mergeInTiles, tiles, kBlock, out.device, in.device, 2, kTile);
        for (int run = 2 * kTile; run <= kLength; run *= 2) {
          for (int stride = run / 2; stride >= kTile; stride /= 2) {
            LAUNCH(mergeAcrossTiles, tiles, kBlock, out.device, run, stride);
          }
          LAUNCH(mergeInTiles, tiles, kBlock, out.device, out.device, run, run);
        }
      },
      [&] { reference(out.host, in.host, n); });
}

}  // namespace ocelot::workloads
