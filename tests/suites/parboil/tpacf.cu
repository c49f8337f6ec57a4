// The counts behind the two-point angular correlation function: a histogram of the angles between
// all pairs of an observed and a random point on the sky, and between all pairs of observed ones.
// A point is a unit vector.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 128;
constexpr int kBins = 16;

// The cosine of the smallest angle of each bin. Angles grow geometrically.
__constant__ float edges[kBins];

// Fused operations are explicit, so that every implementation must choose the same bin.
__host__ __device__ float cosineBetween(float4 a, float4 b) {
  return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

__global__ void countPairs(int* counts, const float4* first, const float4* second, int n) {
  __shared__ float4 tile[kBlock];
  __shared__ int bins[kBins];
  int t = threadIdx.x;
  if (t < kBins) bins[t] = 0;
  float4 self = first[blockIdx.x * blockDim.x + threadIdx.x];
  for (int start = 0; start < n; start += kBlock) {
    tile[t] = second[start + t];
    __syncthreads();
    for (int j = 0; j < kBlock; ++j) {
      float cosine = cosineBetween(self, tile[j]);
      int low = 0, high = kBins;
      while (high - low > 1) {
        int middle = (low + high) / 2;
        if (cosine <= edges[middle]) {
          low = middle;
        } else {
          high = middle;
        }
      }
      atomicAdd(&bins[low], 1);
    }
    __syncthreads();
  }
  if (t < kBins) atomicAdd(&counts[t], bins[t]);
}

namespace ocelot::workloads {

static void reference(int* counts, const float4* first, const float4* second, const float* cosines,
                      int n) {
  std::memset(counts, 0, kBins * sizeof(int));
#pragma omp parallel for reduction(+ : counts[ : kBins])
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const float cosine = cosineBetween(first[i], second[j]);
      int bin = 0;
      for (int step = kBins / 2; step > 0; step /= 2) bin += step * (cosine <= cosines[bin + step]);
      ++counts[bin];
    }
  }
}

/// Points within about a radian of each other.
static Array<float4> randomPoints(Harness& harness, int n) {
  const auto points = harness.input<float4>(n);
  for (int i = 0; i < n; ++i) {
    const float latitude = harness.uniform(-0.4, 0.4), longitude = harness.uniform(-0.4, 0.4);
    const float radius = std::cos(latitude);
    points.host[i] = {radius * std::cos(longitude), radius * std::sin(longitude),
                      std::sin(latitude), 0};
  }
  return points;
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kBlock, 2 * kBlock * std::sqrt(size)), pairs = elements(n, n);
  const auto observed = randomPoints(harness, n), random = randomPoints(harness, n);
  const auto mixed = harness.output<int>(kBins), alike = harness.output<int>(kBins);
  float cosines[kBins] = {1};
  for (int bin = 1; bin < kBins; ++bin) cosines[bin] = std::cos(std::pow(1.3, bin - kBins));
  harness.run(
      {.operations = 2 * 10.0 * pairs, .bytes = 32.0 * n},
      [&] {
        SET_CONSTANT(edges, cosines);
        device::clear(mixed.device, mixed.bytes());
        device::clear(alike.device, alike.bytes());
        LAUNCH(countPairs, n / kBlock, kBlock, mixed.device, observed.device, random.device, n);
        LAUNCH(countPairs, n / kBlock, kBlock, alike.device, observed.device, observed.device, n);
      },
      [&] {
        reference(mixed.host, observed.host, random.host, cosines, n);
        reference(alike.host, observed.host, observed.host, cosines, n);
      });
}

}  // namespace ocelot::workloads
