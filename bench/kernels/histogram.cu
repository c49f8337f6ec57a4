// The counts of each value of a byte. Each block counts in shared memory first.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kBlocks = 120;
constexpr int kBins = 256;

__global__ void countBytes(int* counts, const unsigned char* bytes, int n) {
  __shared__ int bins[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) bins[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[bytes[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&counts[bin], bins[bin]);
}

namespace ocelot::workloads {

static void reference(int* counts, const unsigned char* bytes, int n) {
  std::memset(counts, 0, kBins * sizeof(int));
#pragma omp parallel for reduction(+ : counts[ : kBins])
  for (int i = 0; i < n; ++i) ++counts[bytes[i]];
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 65536 * size);
  const auto bytes = harness.random<unsigned char>(n, 0, kBins);
  const auto counts = harness.output<int>(kBins);
  harness.run(
      {.operations = 1.0 * n, .bytes = 1.0 * n},
      [&] {
        device::clear(counts.device, counts.bytes());
        LAUNCH(countBytes, kBlocks, kBlock, counts.device, bytes.device, n);
      },
      [&] { reference(counts.host, bytes.host, n); });
}

}  // namespace ocelot::workloads
