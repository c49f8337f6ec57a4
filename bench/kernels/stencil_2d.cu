// One Jacobi sweep of a square, by a five-point stencil.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;

__global__ void sweep(float* out, const float* in, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  int i = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) {
    out[i] = in[i];
  } else {
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
}

namespace ocelot::workloads {

static void reference(float* out, const float* in, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const int first = y * n, last = first + n - 1;
    if (y == 0 || y == n - 1) {
      std::memcpy(out + first, in + first, n * sizeof(float));
      continue;
    }
    out[first] = in[first];
    for (int i = first + 1; i < last; ++i) {
      out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    }
    out[last] = in[last];
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 48 * std::sqrt(size)), points = elements(n, n);
  const auto in = harness.random<float>(points, 0, 1), out = harness.output<float>(points, 1e-5);
  const dim3 grid(n / kTile, n / kTile), block(kTile, kTile);
  harness.run(
      {.operations = 5.0 * points, .bytes = 8.0 * points},
      [&] { LAUNCH(sweep, grid, block, out.device, in.device, n); },
      [&] { reference(out.host, in.host, n); });
}

}  // namespace ocelot::workloads
