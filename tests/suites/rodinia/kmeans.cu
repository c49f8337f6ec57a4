// Some rounds of Lloyd's k-means clustering. Feature f of point i is at f * n + i. Features are
// small whole numbers, so their sums are exact in any order.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kFeatures = 16;
constexpr int kClusters = 8;
constexpr int kCoordinates = kClusters * kFeatures;
// The sums of each cluster's features, and then the size of each cluster.
constexpr int kTotals = kCoordinates + kClusters;

// Fused operations are explicit, so that every implementation must choose the same cluster.
__host__ __device__ int nearestCluster(const float* point, const float* centres) {
  int nearest = 0;
  float least = INFINITY;
  for (int cluster = 0; cluster < kClusters; ++cluster) {
    float distance = 0.0f;
    for (int f = 0; f < kFeatures; ++f) {
      float apart = point[f] - centres[cluster * kFeatures + f];
      distance = fmaf(apart, apart, distance);
    }
    if (distance < least) {
      least = distance;
      nearest = cluster;
    }
  }
  return nearest;
}

// A cluster with no points stays where it is.
__host__ __device__ void moveCoordinate(float* centres, const int* totals, int i) {
  int members = totals[kCoordinates + i / kFeatures];
  if (members > 0) centres[i] = (float)totals[i] / (float)members;
}

__global__ void assignPoints(int* membership, int* totals, const float* points,
                             const float* centres, int n) {
  __shared__ float sharedCentres[kCoordinates];
  __shared__ int blockTotals[kTotals];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < kCoordinates) sharedCentres[t] = centres[t];
  if (t < kTotals) blockTotals[t] = 0;
  __syncthreads();
  if (i < n) {
    float point[kFeatures];
    for (int f = 0; f < kFeatures; ++f) point[f] = points[f * n + i];
    int cluster = nearestCluster(point, sharedCentres);
    membership[i] = cluster;
    for (int f = 0; f < kFeatures; ++f) {
      atomicAdd(&blockTotals[cluster * kFeatures + f], (int)point[f]);
    }
    atomicAdd(&blockTotals[kCoordinates + cluster], 1);
  }
  __syncthreads();
  if (t < kTotals) atomicAdd(&totals[t], blockTotals[t]);
}

__global__ void moveCentres(float* centres, const int* totals) {
  moveCoordinate(centres, totals, threadIdx.x);
}

namespace ocelot::workloads {

constexpr int kRounds = 3;

static void referenceRound(int* membership, float* centres, const float* points, int n) {
  int totals[kTotals] = {};
#pragma omp parallel for reduction(+ : totals)
  for (int i = 0; i < n; ++i) {
    float point[kFeatures];
    for (int f = 0; f < kFeatures; ++f) point[f] = points[f * n + i];
    const int cluster = nearestCluster(point, centres);
    membership[i] = cluster;
    for (int f = 0; f < kFeatures; ++f) totals[cluster * kFeatures + f] += (int)point[f];
    ++totals[kCoordinates + cluster];
  }
  for (int i = 0; i < kCoordinates; ++i) moveCoordinate(centres, totals, i);
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 1000 * size), blocks = blocksFor(n, kBlock);
  const auto points = harness.input<float>(elements(kFeatures, n));
  for (int i = 0; i < points.count; ++i) points.host[i] = std::floor(harness.uniform(0, 32));
  const auto firstCentres = harness.random<float>(kCoordinates, 0, 32);
  const auto centres = harness.output<float>(kCoordinates, 1e-6);
  const auto membership = harness.output<int>(n), totals = harness.scratch<int>(kTotals);
  harness.run(
      {.operations = kRounds * 3.0 * kCoordinates * n, .bytes = kRounds * 4.0 * (points.count + n)},
      [&] {
        device::copy(centres.device, firstCentres.device, centres.bytes());
        for (int round = 0; round < kRounds; ++round) {
          device::clear(totals.device, totals.bytes());
          LAUNCH(assignPoints, blocks, kBlock, membership.device, totals.device, points.device,
                 centres.device, n);
          LAUNCH(moveCentres, 1, kCoordinates, centres.device, totals.device);
        }
      },
      [&] {
        std::memcpy(centres.host, firstCentres.host, centres.bytes());
        for (int round = 0; round < kRounds; ++round) {
          referenceRound(membership.host, centres.host, points.host, n);
        }
      });
}

}  // namespace ocelot::workloads
