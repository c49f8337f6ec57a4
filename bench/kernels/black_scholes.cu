// The prices of n European calls, then of n puts, by the Black-Scholes formula.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
__host__ __device__ float normalBelow(float x) {
  float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
  float series = 1.330274429f;
  series = series * t - 1.821255978f;
  series = series * t + 1.781477937f;
  series = series * t - 0.356563782f;
  series = series * t + 0.319381530f;
  float tail = 0.398942280f * expf(-0.5f * x * x) * series * t;
  return x > 0.0f ? 1.0f - tail : tail;
}

__host__ __device__ float2 callAndPut(float spot, float strike, float years, float rate,
                                      float volatility) {
  float spread = volatility * sqrtf(years);
  float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  float discounted = strike * expf(-rate * years);
  float call = spot * normalBelow(d1) - discounted * normalBelow(d1 - spread);
  return make_float2(call, call - spot + discounted);
}

__global__ void price(float* prices, const float* spot, const float* strike, const float* years,
                      float rate, float volatility, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float2 both = callAndPut(spot[i], strike[i], years[i], rate, volatility);
  prices[i] = both.x;
  prices[n + i] = both.y;
}

namespace ocelot::workloads {

static void reference(float* prices, const float* spot, const float* strike, const float* years,
                      float rate, float volatility, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const float2 both = callAndPut(spot[i], strike[i], years[i], rate, volatility);
    prices[i] = both.x;
    prices[n + i] = both.y;
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 1000 * size);
  const float rate = 0.03f, volatility = 0.25f;
  const auto spot = harness.random<float>(n, 10, 100), strike = harness.random<float>(n, 10, 100);
  const auto years = harness.random<float>(n, 0.1, 5), prices = harness.output<float>(2 * n, 1e-5);
  harness.run(
      {.operations = 58.0 * n, .bytes = 20.0 * n},
      [&] {
        LAUNCH(price, blocksFor(n, kBlock), kBlock, prices.device, spot.device, strike.device,
               years.device, rate, volatility, n);
      },
      [&] { reference(prices.host, spot.host, strike.host, years.host, rate, volatility, n); });
}

}  // namespace ocelot::workloads
