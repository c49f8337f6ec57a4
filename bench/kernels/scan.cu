// The inclusive prefix sums of each block's elements.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

__global__ void scan(int* out, const int* in, int n) {
  __shared__ int sums[kBlock];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  sums[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int step = 1; step < blockDim.x; step *= 2) {
    int before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
    __syncthreads();
  }
  if (i < n) out[i] = sums[t];
}

namespace ocelot::workloads {

static void reference(int* out, const int* in, int n) {
#pragma omp parallel for
  for (int start = 0; start < n; start += kBlock) {
    const int end = min(start + kBlock, n);
    int sum = 0;
    for (int i = start; i < end; ++i) out[i] = sum += in[i];
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 1000 * size);
  const auto in = harness.random<int>(n, 0, 1000), out = harness.output<int>(n);
  harness.run(
      {.operations = 1.0 * n, .bytes = 8.0 * n},
      [&] { LAUNCH(scan, blocksFor(n, kBlock), kBlock, out.device, in.device, n); },
      [&] { reference(out.host, in.host, n); });
}

}  // namespace ocelot::workloads
