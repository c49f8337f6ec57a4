// The number of steps that each point of a square takes to leave the Mandelbrot set's bound.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;

// Fused operations are explicit, so that every implementation must give the same counts.
__host__ __device__ int escapeTime(int column, int row, float step, int limit) {
  float cx = fmaf((float)column, step, -2.0f), cy = fmaf((float)row, step, -1.25f);
  float x = 0.0f, y = 0.0f;
  int count = 0;
  while (count < limit && fmaf(x, x, y * y) < 4.0f) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2.0f * x, y, cy);
    x = next;
    ++count;
  }
  return count;
}

__global__ void mandelbrot(int* counts, float step, int limit, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column < n && row < n) counts[row * n + column] = escapeTime(column, row, step, limit);
}

namespace ocelot::workloads {

static void reference(int* counts, float step, int limit, int n) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      counts[row * n + column] = escapeTime(column, row, step, limit);
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 40 * std::sqrt(size)), limit = 256;
  const float step = 2.5f / n;
  const auto counts = harness.output<int>(elements(n, n));
  const dim3 grid(blocksFor(n, kTile), blocksFor(n, kTile)), block(kTile, kTile);
  const double meanSteps = 67;
  harness.run(
      {.operations = 10 * meanSteps * counts.count, .bytes = 4.0 * counts.count},
      [&] { LAUNCH(mandelbrot, grid, block, counts.device, step, limit, n); },
      [&] { reference(counts.host, step, limit, n); });
}

}  // namespace ocelot::workloads
