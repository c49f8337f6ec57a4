// One Jacobi sweep of the heat equation in a cube, by a seven-point stencil. The faces are not
// written.
#include "tests/suites/harness/workload.h"

constexpr int kBlockWidth = 32;
constexpr int kBlockHeight = 4;

// Each thread walks along z, and keeps its column's three values in registers.
__global__ void sweep(float* out, const float* in, float centre, float side, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  int plane = n * n, i = plane + y * n + x;
  float behind = in[i - plane], here = in[i];
  for (int z = 1; z < n - 1; ++z, i += plane) {
    float ahead = in[i + plane];
    out[i] =
        centre * here + side * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + behind + ahead);
    behind = here;
    here = ahead;
  }
}

namespace ocelot::workloads {

static void reference(float* out, const float* in, float centre, float side, int n) {
  const int plane = n * n;
#pragma omp parallel for
  for (int z = 1; z < n - 1; ++z) {
    for (int y = 1; y < n - 1; ++y) {
      const int row = z * plane + y * n;
      for (int i = row + 1; i < row + n - 1; ++i) {
        const float around =
            in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane];
        out[i] = centre * in[i] + side * around;
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(4, 20 * std::cbrt(size)), points = elements(n, n, n);
  const float centre = 0.4f, side = 0.1f;
  const auto in = harness.random<float>(points, 0, 1);
  const auto out = harness.inputOutput<float>(points, 1e-5);
  const dim3 grid(blocksFor(n, kBlockWidth), n / kBlockHeight), block(kBlockWidth, kBlockHeight);
  const double inside = std::pow(n - 2, 3);
  harness.run(
      {.operations = 8 * inside, .bytes = 4 * (points + inside)},
      [&] { LAUNCH(sweep, grid, block, out.device, in.device, centre, side, n); },
      [&] { reference(out.host, in.host, centre, side, n); });
}

}  // namespace ocelot::workloads
