// The sum of each block's elements, by a tree in shared memory.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

__global__ void reduce(float* sums, const float* in, int n) {
  __shared__ float partial[kBlock];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) partial[t] += partial[t + step];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

namespace ocelot::workloads {

static void reference(float* sums, const float* in, int n) {
#pragma omp parallel for
  for (int start = 0; start < n; start += kBlock) {
    const int end = min(start + kBlock, n);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = start; i < end; ++i) sum += in[i];
    sums[start / kBlock] = sum;
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 1000 * size), blocks = blocksFor(n, kBlock);
  const auto in = harness.random<float>(n, 0, 1), sums = harness.output<float>(blocks, 1e-5);
  harness.run(
      {.operations = 1.0 * n, .bytes = 4.0 * n},
      [&] { LAUNCH(reduce, blocks, kBlock, sums.device, in.device, n); },
      [&] { reference(sums.host, in.host, n); });
}

}  // namespace ocelot::workloads
