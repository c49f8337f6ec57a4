// The cost of the cheapest path from the top of a grid to each cell of its bottom row. A step goes
// down, straight or diagonally, and costs what the cell that it enters holds.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kRowsPerLaunch = 8;
constexpr int kInner = kBlock - 2 * kRowsPerLaunch;

// Blocks overlap. Each row spoils one more column at either end, and what is left is written.
__global__ void descend(int* out, const int* in, const int* grid, int firstRow, int n) {
  __shared__ int costs[kBlock];
  int t = threadIdx.x, x = blockIdx.x * kInner - kRowsPerLaunch + t;
  bool onGrid = x >= 0 && x < n;
  int left = x == 0 ? t : t - 1, right = x == n - 1 ? t : t + 1;
  int margin = min(t, kBlock - 1 - t);

  int cost = onGrid ? in[x] : 0;
  for (int row = 0; row < kRowsPerLaunch; ++row) {
    costs[t] = cost;
    __syncthreads();
    if (onGrid && margin > row) {
      cost = min(cost, min(costs[left], costs[right])) + grid[(firstRow + row) * n + x];
    }
    __syncthreads();
  }
  if (onGrid && margin >= kRowsPerLaunch) out[x] = cost;
}

namespace ocelot::workloads {

constexpr int kRows = 4 * kRowsPerLaunch;

static void referenceRow(int* out, const int* in, const int* row, int n) {
  out[0] = min(in[0], in[1]) + row[0];
#pragma omp parallel for
  for (int x = 1; x < n - 1; ++x) out[x] = min(in[x], min(in[x - 1], in[x + 1])) + row[x];
  out[n - 1] = min(in[n - 2], in[n - 1]) + row[n - 1];
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 600 * size), blocks = blocksFor(n, kInner);
  const auto grid = harness.random<int>(elements(kRows, n), 0, 10);
  const auto top = harness.random<int>(n, 0, 10);
  const auto between = harness.scratch<int>(n), out = harness.output<int>(n);
  harness.run(
      {.operations = 3.0 * grid.count, .bytes = 4.0 * grid.count},
      [&] {
        for (int row = 0; row < kRows; row += 2 * kRowsPerLaunch) {
          const int* in = row == 0 ? top.device : out.device;
          LAUNCH(descend, blocks, kBlock, between.device, in, grid.device, row, n);
          LAUNCH(descend, blocks, kBlock, out.device, between.device, grid.device,
                 row + kRowsPerLaunch, n);
        }
      },
      [&] {
        for (int row = 0; row < kRows; row += 2) {
          referenceRow(between.host, row == 0 ? top.host : out.host, grid.host + row * n, n);
          referenceRow(out.host, between.host, grid.host + (row + 1) * n, n);
        }
      });
}

}  // namespace ocelot::workloads
