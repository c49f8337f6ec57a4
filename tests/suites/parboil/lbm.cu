// Two steps of a lattice-Boltzmann fluid with 19 velocities (D3Q19) and one relaxation time. Solid
// cells send particles back the way they came. The outermost cells keep their first state.
#include "tests/suites/harness/workload.h"

constexpr int kVelocities = 19;
constexpr int kBlock = 64;
constexpr float kRelaxation = 1.6f;

// Pulls a cell's particles from its neighbours and lets them collide. Each velocity has an array of
// `cells` densities. After the one at rest, velocities come in opposite pairs.
__host__ __device__ void updateCell(float* out, const float* in, bool solid, int cell, int pitch,
                                    int plane, int cells) {
  const int cx[kVelocities] = {0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0};
  const int cy[kVelocities] = {0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1};
  const int cz[kVelocities] = {0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1};
  float f[kVelocities];
  float density = 0.0f, ux = 0.0f, uy = 0.0f, uz = 0.0f;
  UNROLLED
  for (int q = 0; q < kVelocities; ++q) {
    f[q] = in[q * cells + cell - cx[q] - cy[q] * pitch - cz[q] * plane];
    density += f[q];
    if (cx[q] != 0) ux += (float)cx[q] * f[q];
    if (cy[q] != 0) uy += (float)cy[q] * f[q];
    if (cz[q] != 0) uz += (float)cz[q] * f[q];
  }
  ux /= density;
  uy /= density;
  uz /= density;
  float atRest = 1.0f - 1.5f * (ux * ux + uy * uy + uz * uz);
  UNROLLED
  for (int q = 0; q < kVelocities; ++q) {
    float weight = q == 0 ? 1.0f / 3 : q < 7 ? 1.0f / 18 : 1.0f / 36;
    float along = (float)cx[q] * ux + (float)cy[q] * uy + (float)cz[q] * uz;
    float equilibrium = weight * density * (atRest + along * (3.0f + 4.5f * along));
    int opposite = q == 0 ? 0 : q % 2 == 1 ? q + 1 : q - 1;
    out[q * cells + cell] = solid ? f[opposite] : f[q] + kRelaxation * (equilibrium - f[q]);
  }
}

__global__ void streamAndCollide(float* out, const float* in, const unsigned char* solid, int width,
                                 int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y + 1, z = blockIdx.z + 1;
  if (x == 0 || x >= width - 1) return;
  int cell = (z * n + y) * width + x;
  updateCell(out, in, solid[cell] != 0, cell, width, width * n, width * n * n);
}

namespace ocelot::workloads {

static void reference(float* out, const float* in, const unsigned char* solid, int width, int n) {
#pragma omp parallel for
  for (int z = 1; z < n - 1; ++z) {
    for (int y = 1; y < n - 1; ++y) {
      const int row = (z * n + y) * width;
      for (int cell = row + 1; cell < row + width - 1; ++cell) {
        updateCell(out, in, solid[cell] != 0, cell, width, width * n, width * n * n);
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int width = 120, n = 2 + multipleOf(1, 4 * std::sqrt(size));
  const int cells = elements(width, n, n), densities = elements(kVelocities, cells);
  const auto first = harness.random<float>(densities, 0.04, 0.06);
  const auto second = harness.input<float>(densities);
  std::memcpy(second.host, first.host, first.bytes());
  const auto third = harness.inputOutput<float>(densities, 1e-5);
  const auto solid = harness.input<unsigned char>(cells);
  for (int cell = 0; cell < cells; ++cell) solid.host[cell] = harness.uniform(0, 1) < 0.05;

  const dim3 grid(blocksFor(width, kBlock), n - 2, n - 2);
  const double updates = 2.0 * (width - 2) * (n - 2) * (n - 2);
  harness.run(
      {.operations = 240 * updates, .bytes = (8 * kVelocities + 1) * updates},
      [&] {
        LAUNCH(streamAndCollide, grid, kBlock, second.device, first.device, solid.device, width, n);
        LAUNCH(streamAndCollide, grid, kBlock, third.device, second.device, solid.device, width, n);
      },
      [&] {
        reference(second.host, first.host, solid.host, width, n);
        reference(third.host, second.host, solid.host, width, n);
      });
}

}  // namespace ocelot::workloads
