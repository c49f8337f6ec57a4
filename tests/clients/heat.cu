// Each rank diffuses heat along its part of a ring on the device, and swaps its edges with its
// neighbours. All compare their part with the whole ring, which they diffuse on the host.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

constexpr int kCells = 1024;
constexpr int kBlock = 128;
constexpr int kSteps = 20;

__host__ __device__ int blend(int left, int middle, int right) {
  return (left + 2 * middle + right) / 4;
}

/// Cells 0 and `kCells + 1` are the neighbours' edges.
__global__ void diffuse(const int* before, int* after) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  after[i] = blend(before[i - 1], before[i], before[i + 1]);
}

void check(cudaError_t error) {
  if (error != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

void passEdge(const int* edge, int to, int* halo, int from) {
  int value = 0;
  check(cudaMemcpy(&value, edge, sizeof(int), cudaMemcpyDeviceToHost));
  MPI_Sendrecv_replace(&value, 1, MPI_INT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(cudaMemcpy(halo, &value, sizeof(int), cudaMemcpyHostToDevice));
}

std::vector<int> diffuseOnDevice(const int* cells, int previous, int next) {
  int* before = nullptr;
  int* after = nullptr;
  check(cudaMalloc(&before, (kCells + 2) * sizeof(int)));
  check(cudaMalloc(&after, (kCells + 2) * sizeof(int)));
  check(cudaMemcpy(before + 1, cells, kCells * sizeof(int), cudaMemcpyHostToDevice));
  for (int step = 0; step < kSteps; ++step) {
    passEdge(before + kCells, next, before, previous);
    passEdge(before + 1, previous, before + kCells + 1, next);
    diffuse<<<kCells / kBlock, kBlock>>>(before, after);
    check(cudaGetLastError());
    std::swap(before, after);
  }
  std::vector<int> result(kCells);
  check(cudaMemcpy(result.data(), before + 1, kCells * sizeof(int), cudaMemcpyDeviceToHost));
  return result;
}

std::vector<int> diffuseOnHost(std::vector<int> ring) {
  const size_t size = ring.size();
  for (int step = 0; step < kSteps; ++step) {
    const std::vector<int> before = ring;
    for (size_t i = 0; i < size; ++i) {
      ring[i] = blend(before[(i + size - 1) % size], before[i], before[(i + 1) % size]);
    }
  }
  return ring;
}

}  // namespace

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  std::vector<int> ring(ranks * kCells);
  for (size_t i = 0; i < ring.size(); ++i) {
    ring[i] = i * i * 7919 % 1000003;
  }
  const std::vector<int> part =
      diffuseOnDevice(&ring[rank * kCells], (rank + ranks - 1) % ranks, (rank + 1) % ranks);
  int right = std::equal(part.begin(), part.end(), diffuseOnHost(ring).begin() + rank * kCells);
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) {
    std::printf("%d of %d ranks are right\n", right, ranks);
  }
  MPI_Finalize();
  return right == ranks ? 0 : 1;
}
