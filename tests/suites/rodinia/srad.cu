// Two steps of speckle-reducing anisotropic diffusion, which smooths an ultrasound image but keeps
// its edges. The strength of the speckle is estimated in the image's top left corner.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;
constexpr int kCorner = 32;
constexpr int kBlock = 256;
constexpr float kTimeStep = 0.125f;

// The variance over the square of the mean.
__host__ __device__ float speckleOf(float sum, float sumOfSquares) {
  return sumOfSquares * (kCorner * kCorner) / (sum * sum) - 1.0f;
}

// How freely a pixel diffuses: 1 where it varies no more than speckle does, and less at an edge.
__host__ __device__ float conductanceOf(float here, float north, float south, float west,
                                        float east, float speckle) {
  float dn = north - here, ds = south - here, dw = west - here, de = east - here;
  float gradient = (dn * dn + ds * ds + dw * dw + de * de) / (here * here);
  float laplacian = (dn + ds + dw + de) / here;
  float scale = 1.0f + 0.25f * laplacian;
  float variation = (0.5f * gradient - 0.0625f * laplacian * laplacian) / (scale * scale);
  float conductance = 1.0f / (1.0f + (variation - speckle) / (speckle * (1.0f + speckle)));
  return conductance < 1.0f ? conductance : 1.0f;
}

// The pixel at i after a step. The other indices are its neighbours', or i itself at an edge.
__host__ __device__ float diffused(const float* image, const float* conductance, int i, int north,
                                   int south, int west, int east) {
  float here = image[i];
  float flow = conductance[i] * (image[north] + image[west] - 2.0f * here) +
               conductance[south] * (image[south] - here) +
               conductance[east] * (image[east] - here);
  return here + kTimeStep * flow;
}

__global__ void estimateSpeckle(float* speckle, const float* image, int n) {
  __shared__ float sums[kBlock];
  __shared__ float squares[kBlock];
  int t = threadIdx.x;
  float sum = 0.0f, square = 0.0f;
  for (int i = t; i < kCorner * kCorner; i += kBlock) {
    float pixel = image[i / kCorner * n + i % kCorner];
    sum += pixel;
    square += pixel * pixel;
  }
  sums[t] = sum;
  squares[t] = square;
  for (int step = kBlock / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) {
      sums[t] += sums[t + step];
      squares[t] += squares[t + step];
    }
  }
  if (t == 0) *speckle = speckleOf(sums[0], squares[0]);
}

__global__ void findConductance(float* conductance, const float* image, const float* speckle,
                                int n) {
  __shared__ float tile[kTile + 2][kTile + 2];
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  tile[ty][tx] = image[y * n + x];
  if (ty == 1) tile[0][tx] = image[max(y - 1, 0) * n + x];
  if (ty == kTile) tile[kTile + 1][tx] = image[min(y + 1, n - 1) * n + x];
  if (tx == 1) tile[ty][0] = image[y * n + max(x - 1, 0)];
  if (tx == kTile) tile[ty][kTile + 1] = image[y * n + min(x + 1, n - 1)];
  __syncthreads();
  conductance[y * n + x] = conductanceOf(tile[ty][tx], tile[ty - 1][tx], tile[ty + 1][tx],
                                         tile[ty][tx - 1], tile[ty][tx + 1], *speckle);
}

__global__ void diffuse(float* out, const float* image, const float* conductance, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * n + x;
  out[i] = diffused(image, conductance, i, y > 0 ? i - n : i, y < n - 1 ? i + n : i,
                    x > 0 ? i - 1 : i, x < n - 1 ? i + 1 : i);
}

namespace ocelot::workloads {

/// Calls `visit` with the index of each pixel and of its four neighbours.
template <typename Visit>
static void forEachPixel(int n, Visit visit) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const int up = y > 0 ? -n : 0, down = y < n - 1 ? n : 0, first = y * n, last = first + n - 1;
    visit(first, first + up, first + down, first, first + 1);
#pragma omp simd
    for (int i = first + 1; i < last; ++i) visit(i, i + up, i + down, i - 1, i + 1);
    visit(last, last + up, last + down, last - 1, last);
  }
}

static void referenceStep(float* out, float* conductance, const float* image, int n) {
  double sum = 0, sumOfSquares = 0;
  for (int i = 0; i < kCorner * kCorner; ++i) {
    const double pixel = image[i / kCorner * n + i % kCorner];
    sum += pixel;
    sumOfSquares += pixel * pixel;
  }
  const float speckle = speckleOf(sum, sumOfSquares);
  forEachPixel(n, [=](int i, int north, int south, int west, int east) {
    conductance[i] =
        conductanceOf(image[i], image[north], image[south], image[west], image[east], speckle);
  });
  forEachPixel(n, [=](int i, int north, int south, int west, int east) {
    out[i] = diffused(image, conductance, i, north, south, west, east);
  });
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 48 * std::sqrt(size)), pixels = elements(n, n);
  const auto image = harness.random<float>(pixels, 1, 3), out = harness.output<float>(pixels, 1e-5);
  const auto between = harness.scratch<float>(pixels), conductance = harness.scratch<float>(pixels);
  const auto speckle = harness.scratch<float>(1);
  const dim3 grid(n / kTile, n / kTile), block(kTile, kTile);
  const auto step = [&](float* to, const float* from) {
    LAUNCH(estimateSpeckle, 1, kBlock, speckle.device, from, n);
    LAUNCH(findConductance, grid, block, conductance.device, from, speckle.device, n);
    LAUNCH(diffuse, grid, block, to, from, conductance.device, n);
  };
  harness.run(
      {.operations = 2 * 42.0 * pixels, .bytes = 2 * 20.0 * pixels},
      [&] {
        step(between.device, image.device);
        step(out.device, between.device);
      },
      [&] {
        referenceStep(between.host, conductance.host, image.host, n);
        referenceStep(out.host, conductance.host, between.host, n);
      });
}

}  // namespace ocelot::workloads
