// The electrostatic potential on a lattice, from the atoms within a cutoff distance. The atoms are
// binned in cubes as wide as the cutoff, with a layer of cubes around the lattice. An atom is its
// position and, in w, its charge.
#include "tests/suites/harness/workload.h"

constexpr int kRegion = 8;
constexpr float kSpacing = 0.5f;
constexpr float kCutoff = kRegion * kSpacing;
constexpr int kBinCapacity = 16;
constexpr int kNeighbours = 27;

// One of the bins around the region at (x, y, z).
__host__ __device__ int binAround(int x, int y, int z, int neighbour, int regions) {
  int side = regions + 2;
  return ((z + neighbour / 9) * side + y + neighbour / 3 % 3) * side + x + neighbour % 3;
}

__host__ __device__ float coordinateOf(int point) { return kCutoff + kSpacing * (float)point; }

// The potential falls smoothly to zero at the cutoff.
__host__ __device__ float potentialAt(float squareDistance, float charge) {
  float fade = 1.0f - squareDistance * (1.0f / (kCutoff * kCutoff));
  return charge * fade * fade / sqrtf(squareDistance);
}

// From a coordinate to the nearest point of a region.
__device__ float gapTo(int region, float coordinate) {
  float low = coordinateOf(region * kRegion), high = coordinateOf(region * kRegion + kRegion - 1);
  return fmaxf(fmaxf(low - coordinate, coordinate - high), 0.0f);
}

// A block gathers the atoms that can reach its region, and each thread sums them at one point.
__global__ void sumPotentials(float* lattice, const float4* atoms, const int* binSizes,
                              int regions) {
  __shared__ float4 nearby[kNeighbours * kBinCapacity];
  __shared__ int nearbyCount;
  int t = (threadIdx.z * kRegion + threadIdx.y) * kRegion + threadIdx.x;
  if (t == 0) nearbyCount = 0;
  __syncthreads();

  if (t < kNeighbours * kBinCapacity) {
    int bin = binAround(blockIdx.x, blockIdx.y, blockIdx.z, t / kBinCapacity, regions);
    int slot = t % kBinCapacity;
    if (slot < binSizes[bin]) {
      float4 atom = atoms[bin * kBinCapacity + slot];
      float dx = gapTo(blockIdx.x, atom.x), dy = gapTo(blockIdx.y, atom.y);
      float dz = gapTo(blockIdx.z, atom.z);
      if (dx * dx + dy * dy + dz * dz < kCutoff * kCutoff)
        nearby[atomicAdd(&nearbyCount, 1)] = atom;
    }
  }
  __syncthreads();

  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  float sum = 0.0f;
  for (int i = 0; i < nearbyCount; ++i) {
    float4 atom = nearby[i];
    float dx = atom.x - coordinateOf(x), dy = atom.y - coordinateOf(y);
    float dz = atom.z - coordinateOf(z);
    float square = dx * dx + dy * dy + dz * dz;
    if (square < kCutoff * kCutoff) sum += potentialAt(square, atom.w);
  }
  int n = regions * kRegion;
  lattice[(z * n + y) * n + x] = sum;
}

namespace ocelot::workloads {

static void addAtom(float* lattice, float4 atom, int left, int top, int front, int n) {
  for (int z = front; z < front + kRegion; ++z) {
    for (int y = top; y < top + kRegion; ++y) {
      const float dy = atom.y - coordinateOf(y), dz = atom.z - coordinateOf(z);
      const float toRow = dy * dy + dz * dz;
      if (toRow >= kCutoff * kCutoff) continue;
      for (int x = left; x < left + kRegion; ++x) {
        const float dx = atom.x - coordinateOf(x), square = dx * dx + toRow;
        if (square < kCutoff * kCutoff) lattice[(z * n + y) * n + x] += potentialAt(square, atom.w);
      }
    }
  }
}

static void reference(float* lattice, const float4* atoms, const int* binSizes, int regions) {
  const int n = regions * kRegion;
  std::memset(lattice, 0, sizeof(float) * n * n * n);
#pragma omp parallel for
  for (int region = 0; region < regions * regions * regions; ++region) {
    const int x = region % regions, y = region / regions % regions, z = region / regions / regions;
    for (int neighbour = 0; neighbour < kNeighbours; ++neighbour) {
      const int bin = binAround(x, y, z, neighbour, regions);
      for (int slot = 0; slot < binSizes[bin]; ++slot) {
        addAtom(lattice, atoms[bin * kBinCapacity + slot], x * kRegion, y * kRegion, z * kRegion,
                n);
      }
    }
  }
}

void workload(Harness& harness, double size) {
  const int regions = multipleOf(1, std::round(2 * std::cbrt(size))), side = regions + 2;
  const double meanAtoms = 6;
  const auto binSizes = harness.random<int>(elements(side, side, side), 0, 2 * meanAtoms + 1);
  const auto atoms = harness.input<float4>(elements(binSizes.count, kBinCapacity));
  const auto draw = [&](int low, int high) {
    return static_cast<float>(harness.uniform(low, high));
  };
  const auto within = [&](int cube) { return kCutoff * draw(cube, cube + 1); };
  for (int bin = 0; bin < binSizes.count; ++bin) {
    for (int slot = 0; slot < binSizes.host[bin]; ++slot) {
      atoms.host[bin * kBinCapacity + slot] = {within(bin % side), within(bin / side % side),
                                               within(bin / side / side), draw(-1, 1)};
    }
  }
  const int n = regions * kRegion;
  const auto lattice = harness.output<float>(elements(n, n, n), 1e-5);

  const dim3 grid(regions, regions, regions), block(kRegion, kRegion, kRegion);
  const double atomsInReach = meanAtoms * 4 * M_PI / 3;
  harness.run(
      {.operations = 15 * atomsInReach * lattice.count, .bytes = 4.0 * lattice.count},
      [&] {
        LAUNCH(sumPotentials, grid, block, lattice.device, atoms.device, binSizes.device, regions);
      },
      [&] { reference(lattice.host, atoms.host, binSizes.host, regions); });
}

}  // namespace ocelot::workloads
