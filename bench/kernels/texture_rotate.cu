// Rotates an image about its centre, by interpolated reads from a texture.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;

// Where a pixel's centre comes from.
__host__ __device__ float2 sourceOf(int x, int y, float cosine, float sine, int n) {
  float centre = 0.5f * (float)n, u = (float)x + 0.5f - centre, v = (float)y + 0.5f - centre;
  return make_float2(centre + u * cosine - v * sine, centre + u * sine + v * cosine);
}

__global__ void rotateImage(float* out, cudaTextureObject_t image, float cosine, float sine,
                            int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float2 source = sourceOf(x, y, cosine, sine, n);
  out[y * n + x] = tex2D<float>(image, source.x, source.y);
}

namespace ocelot::workloads {

static float interpolate(const float* image, float2 at, int n) {
  const float x = min(max(at.x - 0.5f, 0.0f), n - 1.0f), y = min(max(at.y - 0.5f, 0.0f), n - 1.0f);
  const int left = min(static_cast<int>(x), n - 2), top = min(static_cast<int>(y), n - 2);
  const int i = top * n + left;
  const float above = image[i] + (x - left) * (image[i + 1] - image[i]);
  const float below = image[i + n] + (x - left) * (image[i + n + 1] - image[i + n]);
  return above + (y - top) * (below - above);
}

static void reference(float* out, const float* image, float cosine, float sine, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      out[y * n + x] = interpolate(image, sourceOf(x, y, cosine, sine, n), n);
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 48 * std::sqrt(size)), pixels = elements(n, n);
  const float cosine = std::cos(0.5f), sine = std::sin(0.5f);
  const auto image = harness.random<float>(pixels, 0, 1);
  const device::Texture texture = harness.texture(image.host, n, n);
  // A GPU's interpolation weights have eight bits.
  const auto out = harness.output<float>(pixels, 1.0 / 128);
  const dim3 grid(n / kTile, n / kTile), block(kTile, kTile);
  harness.run(
      {.operations = 21.0 * pixels, .bytes = 8.0 * pixels},
      [&] { LAUNCH(rotateImage, grid, block, out.device, texture, cosine, sine, n); },
      [&] { reference(out.host, image.host, cosine, sine, n); });
}

}  // namespace ocelot::workloads
