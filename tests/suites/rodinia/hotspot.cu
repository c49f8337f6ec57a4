// The temperature of a chip above its surroundings, given the power of each cell. Heat flows
// between neighbouring cells and into the air, but not over the chip's edges.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;
constexpr int kStepsPerLaunch = 2;
constexpr int kInner = kTile - 2 * kStepsPerLaunch;

__host__ __device__ float nextTemperature(float here, float west, float east, float north,
                                          float south, float power) {
  return here + power + 0.2f * (west + east - 2.0f * here) + 0.15f * (north + south - 2.0f * here) -
         0.01f * here;
}

// Tiles overlap. Each step spoils one more ring of a tile, and what is left is written.
__global__ void advance(float* out, const float* in, const float* power, int n) {
  __shared__ float tiles[2][kTile][kTile];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * kInner - kStepsPerLaunch + tx;
  int y = blockIdx.y * kInner - kStepsPerLaunch + ty;
  bool onChip = x >= 0 && x < n && y >= 0 && y < n;
  int ring = min(min(tx, kTile - 1 - tx), min(ty, kTile - 1 - ty));
  int west = x == 0 ? tx : tx - 1, east = x == n - 1 ? tx : tx + 1;
  int north = y == 0 ? ty : ty - 1, south = y == n - 1 ? ty : ty + 1;

  float temperature = onChip ? in[y * n + x] : 0.0f, heating = onChip ? power[y * n + x] : 0.0f;
  for (int step = 0; step < kStepsPerLaunch; ++step) {
    int now = step % 2;
    tiles[now][ty][tx] = temperature;
    __syncthreads();
    if (onChip && ring > step) {
      temperature = nextTemperature(temperature, tiles[now][ty][west], tiles[now][ty][east],
                                    tiles[now][north][tx], tiles[now][south][tx], heating);
    }
  }
  if (onChip && ring >= kStepsPerLaunch) out[y * n + x] = temperature;
}

namespace ocelot::workloads {

static void referenceStep(float* out, const float* in, const float* power, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float *row = in + y * n, *north = in + max(y - 1, 0) * n;
    const float* south = in + min(y + 1, n - 1) * n;
    const auto update = [=](int x, int west, int east) {
      out[y * n + x] =
          nextTemperature(row[x], row[west], row[east], north[x], south[x], power[y * n + x]);
    };
    update(0, 0, 1);
    for (int x = 1; x < n - 1; ++x) update(x, x - 1, x + 1);
    update(n - 1, n - 2, n - 1);
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(8, 40 * std::sqrt(size)), cells = elements(n, n);
  const auto in = harness.random<float>(cells, 20, 60), power = harness.random<float>(cells, 0, 1);
  const auto between = harness.scratch<float>(cells), out = harness.output<float>(cells, 1e-5);
  const dim3 grid(blocksFor(n, kInner), blocksFor(n, kInner)), block(kTile, kTile);
  harness.run(
      {.operations = 2 * kStepsPerLaunch * 12.0 * cells, .bytes = 2 * 12.0 * cells},
      [&] {
        LAUNCH(advance, grid, block, between.device, in.device, power.device, n);
        LAUNCH(advance, grid, block, out.device, between.device, power.device, n);
      },
      [&] {
        for (int pair = 0; pair < kStepsPerLaunch; ++pair) {
          referenceStep(between.host, pair == 0 ? in.host : out.host, power.host, n);
          referenceStep(out.host, between.host, power.host, n);
        }
      });
}

}  // namespace ocelot::workloads
