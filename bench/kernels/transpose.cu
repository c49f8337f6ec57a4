// The transpose of a square matrix, through tiles in shared memory.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 32;
constexpr int kRows = 8;

__global__ void transpose(float* out, const float* in, int n) {
  __shared__ float tile[kTile][kTile + 1];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  for (int j = 0; j < kTile; j += kRows) tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < kTile; j += kRows) out[(left + y + j) * n + top + x] = tile[x][y + j];
}

namespace ocelot::workloads {

static void reference(float* out, const float* in, int n) {
#pragma omp parallel for
  for (int top = 0; top < n; top += kTile) {
    for (int left = 0; left < n; left += kTile) {
      for (int y = top; y < top + kTile; ++y) {
        for (int x = left; x < left + kTile; ++x) out[y * n + x] = in[x * n + y];
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 48 * std::sqrt(size)), count = elements(n, n);
  const auto in = harness.random<float>(count, 0, 1), out = harness.output<float>(count);
  const dim3 grid(n / kTile, n / kTile), block(kTile, kRows);
  harness.run(
      {.bytes = 8.0 * count}, [&] { LAUNCH(transpose, grid, block, out.device, in.device, n); },
      [&] { reference(out.host, in.host, n); });
}

}  // namespace ocelot::workloads
