// The depth of each node of a random directed graph, by breadth-first search from node 0, a level
// to each pair of launches.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kUnreached = 0x7fffffff;

__global__ void startSearch(int* depths, int* marks, int nodes) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= nodes) return;
  depths[node] = node == 0 ? 0 : kUnreached;
  marks[node] = 0;
}

// Depths are only read here, and only the marks are contended.
__global__ void markNeighbours(int* marks, const int* depths, const int* firstEdge,
                               const int* targets, int level, int nodes) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= nodes || depths[node] != level) return;
  for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; ++edge) {
    int target = targets[edge];
    if (depths[target] == kUnreached) atomicExch(&marks[target], 1);
  }
}

__global__ void takeMarked(int* depths, int* marks, int* foundAny, int level, int nodes) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node < nodes && marks[node] != 0) {
    marks[node] = 0;
    depths[node] = level + 1;
    atomicExch(&found, 1);
  }
  __syncthreads();
  if (threadIdx.x == 0 && found != 0) atomicExch(foundAny, 1);
}

namespace ocelot::workloads {

static int readShared(const int& value) {
  int copy;
#pragma omp atomic read
  copy = value;
  return copy;
}

static void reference(int* depths, const int* firstEdge, const int* targets, int nodes) {
#pragma omp parallel for
  for (int node = 0; node < nodes; ++node) depths[node] = node == 0 ? 0 : kUnreached;
  for (int level = 0, found = 1; found != 0; ++level) {
    found = 0;
#pragma omp parallel for reduction(| : found)
    for (int node = 0; node < nodes; ++node) {
      if (readShared(depths[node]) != level) continue;
      for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; ++edge) {
        if (readShared(depths[targets[edge]]) != kUnreached) continue;
#pragma omp atomic write
        depths[targets[edge]] = level + 1;
        found = 1;
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int nodes = multipleOf(1, 2000 * size), blocks = blocksFor(nodes, kBlock);
  const auto firstEdge = harness.input<int>(nodes + 1);
  for (int node = 0; node < nodes; ++node) {
    firstEdge.host[node + 1] = multipleOf(1, firstEdge.host[node] + harness.uniform(1, 10));
  }
  const auto targets = harness.random<int>(firstEdge.host[nodes], 0, nodes);
  const auto depths = harness.output<int>(nodes);
  const auto marks = harness.scratch<int>(nodes), foundAny = harness.scratch<int>(1);
  harness.run(
      {.operations = 1.0 * targets.count, .bytes = 4.0 * targets.count + 12.0 * nodes},
      [&] {
        LAUNCH(startSearch, blocks, kBlock, depths.device, marks.device, nodes);
        for (int level = 0, found = 1; found != 0; ++level) {
          device::clear(foundAny.device, foundAny.bytes());
          LAUNCH(markNeighbours, blocks, kBlock, marks.device, depths.device, firstEdge.device,
                 targets.device, level, nodes);
          LAUNCH(takeMarked, blocks, kBlock, depths.device, marks.device, foundAny.device, level,
                 nodes);
          device::download(&found, foundAny.device, sizeof found);
        }
      },
      [&] { reference(depths.host, firstEdge.host, targets.host, nodes); });
}

}  // namespace ocelot::workloads
