// Two time steps of the acoustic wave equation in three dimensions, by finite differences of the
// eighth order. The volume has a border of zeros, kRadius deep.
#include "tests/suites/harness/workload.h"

constexpr int kRadius = 4;
constexpr int kTileWidth = 32;
constexpr int kTileHeight = 8;

// By distance from the centre. They include the time step.
__constant__ float weights[kRadius + 1];

// Each thread walks along z with its column in registers, and shares the current plane.
__global__ void advance(float* next, const float* now, const float* before, int n, int depth) {
  __shared__ float tile[kTileHeight + 2 * kRadius][kTileWidth + 2 * kRadius];
  int tx = threadIdx.x + kRadius, ty = threadIdx.y + kRadius;
  int pitch = n + 2 * kRadius, plane = pitch * pitch;
  int x = blockIdx.x * kTileWidth + tx, y = blockIdx.y * kTileHeight + ty;
  int i = kRadius * plane + y * pitch + x;

  float column[2 * kRadius + 1];
  UNROLLED
  for (int k = 1; k <= 2 * kRadius; ++k) column[k] = now[i + (k - 1 - kRadius) * plane];
  for (int z = 0; z < depth; ++z, i += plane) {
    UNROLLED
    for (int k = 0; k < 2 * kRadius; ++k) column[k] = column[k + 1];
    column[2 * kRadius] = now[i + kRadius * plane];

    tile[ty][tx] = column[kRadius];
    if (threadIdx.y < kRadius) {
      tile[ty - kRadius][tx] = now[i - kRadius * pitch];
      tile[ty + kTileHeight][tx] = now[i + kTileHeight * pitch];
    }
    if (threadIdx.x < kRadius) {
      tile[ty][tx - kRadius] = now[i - kRadius];
      tile[ty][tx + kTileWidth] = now[i + kTileWidth];
    }
    __syncthreads();

    float sum = weights[0] * column[kRadius] - before[i];
    UNROLLED
    for (int k = 1; k <= kRadius; ++k) {
      sum += weights[k] * (tile[ty][tx - k] + tile[ty][tx + k] + tile[ty - k][tx] +
                           tile[ty + k][tx] + column[kRadius - k] + column[kRadius + k]);
    }
    next[i] = sum;
    __syncthreads();
  }
}

namespace ocelot::workloads {

// The central differences for a second derivative, at a Courant number of 0.3.
constexpr float kCourantSquared = 0.09f;
constexpr float kWeights[] = {2 - 3 * kCourantSquared * 205 / 72, kCourantSquared * 8 / 5,
                              -kCourantSquared / 5, kCourantSquared * 8 / 315,
                              -kCourantSquared / 560};

static void reference(float* next, const float* now, const float* before, int n, int depth) {
  const int pitch = n + 2 * kRadius, plane = pitch * pitch;
#pragma omp parallel for
  for (int z = kRadius; z < kRadius + depth; ++z) {
    for (int y = kRadius; y < kRadius + n; ++y) {
      const int start = z * plane + y * pitch + kRadius;
#pragma omp simd
      for (int i = start; i < start + n; ++i) {
        float sum = kWeights[0] * now[i] - before[i];
        UNROLLED
        for (int k = 1; k <= kRadius; ++k) {
          sum += kWeights[k] * (now[i - k] + now[i + k] + now[i - k * pitch] + now[i + k * pitch] +
                                now[i - k * plane] + now[i + k * plane]);
        }
        next[i] = sum;
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTileWidth, 32 * std::cbrt(size));
  const int depth = multipleOf(1, 8192 * size / n / n);
  const int pitch = n + 2 * kRadius, padded = elements(pitch, pitch, depth + 2 * kRadius);
  const auto first = harness.input<float>(padded), second = harness.input<float>(padded);
  const auto third = harness.input<float>(padded);
  const auto fourth = harness.inputOutput<float>(padded, 1e-5);
  for (int z = kRadius; z < kRadius + depth; ++z) {
    for (int y = kRadius; y < kRadius + n; ++y) {
      for (int x = kRadius; x < kRadius + n; ++x) {
        first.host[(z * pitch + y) * pitch + x] = harness.uniform(-1, 1);
        second.host[(z * pitch + y) * pitch + x] = harness.uniform(-1, 1);
      }
    }
  }

  const dim3 grid(n / kTileWidth, n / kTileHeight), block(kTileWidth, kTileHeight);
  const double updates = 2.0 * n * n * depth;
  harness.run(
      {.operations = (7 * kRadius + 2) * updates, .bytes = 12 * updates},
      [&] {
        SET_CONSTANT(weights, kWeights);
        LAUNCH(advance, grid, block, third.device, second.device, first.device, n, depth);
        LAUNCH(advance, grid, block, fourth.device, third.device, second.device, n, depth);
      },
      [&] {
        reference(third.host, second.host, first.host, n, depth);
        reference(fourth.host, third.host, second.host, n, depth);
      });
}

}  // namespace ocelot::workloads
