// Blurs an image with a separable Gaussian filter: rows first, then columns. Pixels outside the
// image count as zero.
#include "tests/suites/harness/workload.h"

constexpr int kRadius = 8;
constexpr int kTaps = 2 * kRadius + 1;
constexpr int kRowTile = 64;
constexpr int kColumnTile = 32;
constexpr int kBlockWidth = 32;
constexpr int kBlockHeight = 8;

__constant__ float filter[kTaps];

__global__ void convolveRows(float* out, const float* in, int n) {
  __shared__ float tile[kBlockHeight][kRowTile + 2 * kRadius];
  int tx = threadIdx.x, ty = threadIdx.y;
  int left = blockIdx.x * kRowTile, y = blockIdx.y * kBlockHeight + ty;
  for (int i = tx; i < kRowTile + 2 * kRadius; i += kBlockWidth) {
    int x = left + i - kRadius;
    tile[ty][i] = x >= 0 && x < n ? in[y * n + x] : 0.0f;
  }
  __syncthreads();
  for (int i = tx; i < kRowTile; i += kBlockWidth) {
    float sum = 0.0f;
    for (int k = 0; k < kTaps; ++k) sum += filter[k] * tile[ty][i + k];
    out[y * n + left + i] = sum;
  }
}

__global__ void convolveColumns(float* out, const float* in, int n) {
  __shared__ float tile[kColumnTile + 2 * kRadius][kBlockWidth];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * kBlockWidth + tx, top = blockIdx.y * kColumnTile;
  for (int i = ty; i < kColumnTile + 2 * kRadius; i += kBlockHeight) {
    int y = top + i - kRadius;
    tile[i][tx] = y >= 0 && y < n ? in[y * n + x] : 0.0f;
  }
  __syncthreads();
  for (int i = ty; i < kColumnTile; i += kBlockHeight) {
    float sum = 0.0f;
    for (int k = 0; k < kTaps; ++k) sum += filter[k] * tile[i + k][tx];
    out[(top + i) * n + x] = sum;
  }
}

namespace ocelot::workloads {

static void reference(float* out, float* rows, const float* in, const float* weights, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) rows[y * n + x] = 0;
    for (int k = -kRadius; k <= kRadius; ++k) {
      for (int x = max(0, -k); x < min(n, n - k); ++x) {
        rows[y * n + x] += weights[kRadius + k] * in[y * n + x + k];
      }
    }
  }
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) out[y * n + x] = 0;
    for (int k = max(-kRadius, -y); k <= min(kRadius, n - 1 - y); ++k) {
      for (int x = 0; x < n; ++x) out[y * n + x] += weights[kRadius + k] * rows[(y + k) * n + x];
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kRowTile, 128 * std::sqrt(size)), pixels = elements(n, n);
  const auto in = harness.random<float>(pixels, 0, 1);
  const auto rows = harness.scratch<float>(pixels), out = harness.output<float>(pixels, 1e-5);
  float weights[kTaps];
  for (int k = 0; k < kTaps; ++k) weights[k] = std::exp(-0.03f * (k - kRadius) * (k - kRadius));

  const dim3 block(kBlockWidth, kBlockHeight);
  const dim3 rowGrid(n / kRowTile, n / kBlockHeight), columnGrid(n / kBlockWidth, n / kColumnTile);
  harness.run(
      {.operations = 4.0 * kTaps * pixels, .bytes = 16.0 * pixels},
      [&] {
        SET_CONSTANT(filter, weights);
        LAUNCH(convolveRows, rowGrid, block, rows.device, in.device, n);
        LAUNCH(convolveColumns, columnGrid, block, out.device, rows.device, n);
      },
      [&] { reference(out.host, rows.host, in.host, weights, n); });
}

}  // namespace ocelot::workloads
