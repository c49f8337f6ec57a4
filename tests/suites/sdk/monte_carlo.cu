// Prices European call options by simulation. The random numbers are hashes of a path's number, so
// that the reference follows the same paths.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 128;
constexpr int kBlocksPerOption = 4;
constexpr int kPaths = 4096;
constexpr float kRate = 0.03f;
constexpr float kVolatility = 0.25f;

// A number in (0, 1].
__host__ __device__ float uniformAt(unsigned counter) {
  unsigned bits = (counter + 1u) * 0x9e3779b1u;
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
  bits = (bits ^ (bits >> 13)) * 0x297a2d39u;
  return (float)((bits >> 8) + 1u) * (1.0f / 16777216.0f);
}

// One path's payoff. Its normal variate comes from the Box-Muller transform.
__host__ __device__ float payoff(unsigned path, float median, float spread, float strike) {
  float radius = sqrtf(-2.0f * logf(uniformAt(2u * path)));
  float normal = radius * cosf(6.2831853f * uniformAt(2u * path + 1u));
  float gain = median * expf(spread * normal) - strike;
  return gain > 0.0f ? gain : 0.0f;
}

__host__ __device__ float medianPrice(float spot, float years) {
  return spot * expf((kRate - 0.5f * kVolatility * kVolatility) * years);
}

__global__ void simulate(float* prices, const float* spot, const float* strike,
                         const float* years) {
  __shared__ float sums[kBlock];
  int t = threadIdx.x, option = blockIdx.y;
  float term = years[option], exercise = strike[option];
  float median = medianPrice(spot[option], term), spread = kVolatility * sqrtf(term);
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPaths; i += gridDim.x * blockDim.x) {
    sum += payoff(option * kPaths + i, median, spread, exercise);
  }
  sums[t] = sum;
  for (int step = kBlock / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) sums[t] += sums[t + step];
  }
  if (t == 0) atomicAdd(&prices[option], sums[0] * expf(-kRate * term) / kPaths);
}

namespace ocelot::workloads {

static void reference(float* prices, const float* spot, const float* strike, const float* years,
                      int options) {
#pragma omp parallel for
  for (int option = 0; option < options; ++option) {
    const float term = years[option];
    const float median = medianPrice(spot[option], term), spread = kVolatility * std::sqrt(term);
    float sum = 0;
    for (int i = 0; i < kPaths; ++i) {
      sum += payoff(option * kPaths + i, median, spread, strike[option]);
    }
    prices[option] = sum * std::exp(-kRate * term) / kPaths;
  }
}

void workload(Harness& harness, double size) {
  const int options = multipleOf(1, 4 * size), paths = elements(options, kPaths);
  const auto spot = harness.random<float>(options, 40, 60);
  const auto strike = harness.random<float>(options, 40, 60);
  const auto years = harness.random<float>(options, 0.5, 3);
  const auto prices = harness.output<float>(options, 1e-4);
  const dim3 grid(kBlocksPerOption, options);
  harness.run(
      {.operations = 40.0 * paths, .bytes = 16.0 * options},
      [&] {
        device::clear(prices.device, prices.bytes());
        LAUNCH(simulate, grid, kBlock, prices.device, spot.device, strike.device, years.device);
      },
      [&] { reference(prices.host, spot.host, strike.host, years.host, options); });
}

}  // namespace ocelot::workloads
