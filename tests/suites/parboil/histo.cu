// A histogram with many bins, whose counts saturate at 255. Most values fall near the middle, so
// each block counts those in shared memory, and the others in global memory.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kBins = 32768;
constexpr int kWindow = 2048;
constexpr int kWindowStart = (kBins - kWindow) / 2;

__global__ void countValues(int* counts, const int* values, int n) {
  __shared__ int window[kWindow];
  for (int bin = threadIdx.x; bin < kWindow; bin += blockDim.x) window[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int value = values[i];
    if (value >= kWindowStart && value < kWindowStart + kWindow) {
      atomicAdd(&window[value - kWindowStart], 1);
    } else {
      atomicAdd(&counts[value], 1);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kWindow; bin += blockDim.x) {
    if (window[bin] > 0) atomicAdd(&counts[kWindowStart + bin], window[bin]);
  }
}

__global__ void saturateCounts(unsigned char* histogram, const int* counts) {
  int bin = blockIdx.x * blockDim.x + threadIdx.x;
  histogram[bin] = (unsigned char)min(counts[bin], 255);
}

namespace ocelot::workloads {

static void reference(unsigned char* histogram, int* counts, const int* values, int n) {
  std::memset(counts, 0, kBins * sizeof(int));
#pragma omp parallel for reduction(+ : counts[ : kBins])
  for (int i = 0; i < n; ++i) ++counts[values[i]];
  for (int bin = 0; bin < kBins; ++bin) histogram[bin] = min(counts[bin], 255);
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 16000 * size);
  const auto values = harness.input<int>(n);
  for (int i = 0; i < n; ++i) {
    double offset = 1;
    for (int factor = 0; factor < 6; ++factor) offset *= harness.uniform(-1, 1);
    values.host[i] = static_cast<int>((1 + offset) * (kBins / 2));
  }
  const auto counts = harness.output<int>(kBins);
  const auto histogram = harness.output<unsigned char>(kBins);
  const int blocks = min(blocksFor(n, 16 * kBlock), 64);
  harness.run(
      {.operations = 1.0 * n, .bytes = 4.0 * n},
      [&] {
        device::clear(counts.device, counts.bytes());
        LAUNCH(countValues, blocks, kBlock, counts.device, values.device, n);
        LAUNCH(saturateCounts, kBins / kBlock, kBlock, histogram.device, counts.device);
      },
      [&] { reference(histogram.host, counts.host, values.host, n); });
}

}  // namespace ocelot::workloads
