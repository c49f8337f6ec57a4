// The two-dimensional discrete cosine transform of each 8 by 8 square of an image, as in JPEG.
#include "tests/suites/harness/workload.h"

constexpr int kSide = 8;
constexpr int kBlockWidth = 4 * kSide;

// The weight of sample i in frequency f is at i * kSide + f.
__constant__ float basis[kSide * kSide];

__global__ void transform(float* out, const float* in, int n) {
  __shared__ float pixels[kSide][kBlockWidth];
  __shared__ float rows[kSide][kBlockWidth];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  pixels[ty][tx] = in[y * n + x];
  __syncthreads();

  int frequency = tx % kSide, left = tx - frequency;
  float sum = 0.0f;
  for (int i = 0; i < kSide; ++i) sum += pixels[ty][left + i] * basis[i * kSide + frequency];
  rows[ty][tx] = sum;
  __syncthreads();

  sum = 0.0f;
  for (int i = 0; i < kSide; ++i) sum += rows[i][tx] * basis[i * kSide + ty];
  out[y * n + x] = sum;
}

namespace ocelot::workloads {

static void transformSquare(float* out, const float* in, const float* cosines, int n) {
  float rows[kSide][kSide] = {}, result[kSide][kSide] = {};
  for (int y = 0; y < kSide; ++y) {
    for (int i = 0; i < kSide; ++i) {
      for (int x = 0; x < kSide; ++x) rows[y][x] += in[y * n + i] * cosines[i * kSide + x];
    }
  }
  for (int y = 0; y < kSide; ++y) {
    for (int i = 0; i < kSide; ++i) {
      for (int x = 0; x < kSide; ++x) result[y][x] += rows[i][x] * cosines[i * kSide + y];
    }
  }
  for (int y = 0; y < kSide; ++y) std::memcpy(out + y * n, result[y], sizeof result[y]);
}

static void reference(float* out, const float* in, const float* cosines, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; y += kSide) {
    for (int x = 0; x < n; x += kSide) transformSquare(out + y * n + x, in + y * n + x, cosines, n);
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kBlockWidth, 64 * std::sqrt(size)), pixels = elements(n, n);
  const auto in = harness.random<float>(pixels, -128, 128);
  const auto out = harness.output<float>(pixels, 1e-5);
  float cosines[kSide * kSide];
  for (int i = 0; i < kSide; ++i) {
    for (int f = 0; f < kSide; ++f) {
      const double scale = std::sqrt((f == 0 ? 1.0 : 2.0) / kSide);
      cosines[i * kSide + f] = scale * std::cos(M_PI * (i + 0.5) * f / kSide);
    }
  }

  const dim3 grid(n / kBlockWidth, n / kSide), block(kBlockWidth, kSide);
  harness.run(
      {.operations = 4.0 * kSide * pixels, .bytes = 8.0 * pixels},
      [&] {
        SET_CONSTANT(basis, cosines);
        LAUNCH(transform, grid, block, out.device, in.device, n);
      },
      [&] { reference(out.host, in.host, cosines, n); });
}

}  // namespace ocelot::workloads
