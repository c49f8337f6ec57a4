// Gives each row of 32 numbers mean 0 and variance 1, as a layer normalisation does. A warp takes a
// row, and sums it by shuffles.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kWarp = 32;
constexpr float kEpsilon = 1e-5f;

__device__ float warpSum(float value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }
  return value;
}

__global__ void normalise(float* out, const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = in[i];
  float centred = value - warpSum(value) / kWarp;
  out[i] = centred * rsqrtf(warpSum(centred * centred) / kWarp + kEpsilon);
}

namespace ocelot::workloads {

static void reference(float* out, const float* in, int n) {
#pragma omp parallel for
  for (int start = 0; start < n; start += kWarp) {
    const float* row = in + start;
    float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < kWarp; ++i) sum += row[i];
    const float mean = sum / kWarp;
#pragma omp simd reduction(+ : squares)
    for (int i = 0; i < kWarp; ++i) squares += (row[i] - mean) * (row[i] - mean);
    const float scale = 1 / std::sqrt(squares / kWarp + kEpsilon);
    for (int i = 0; i < kWarp; ++i) out[start + i] = (row[i] - mean) * scale;
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kBlock, 1024 * size);
  const auto in = harness.random<float>(n, 0, 1), out = harness.output<float>(n, 1e-5);
  harness.run(
      {.operations = 5.0 * n, .bytes = 8.0 * n},
      [&] { LAUNCH(normalise, n / kBlock, kBlock, out.device, in.device); },
      [&] { reference(out.host, in.host, n); });
}

}  // namespace ocelot::workloads
