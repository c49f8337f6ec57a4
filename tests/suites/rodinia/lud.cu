// LU decomposition in place, without pivoting, by tiles. Each stage factors the tile on the
// diagonal at (corner, corner), solves the tiles beside and below it, and updates the rest.
#include "tests/suites/harness/workload.h"

constexpr int kTile = 16;

__global__ void factorDiagonal(float* a, int corner, int n) {
  __shared__ float tile[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, i = (corner + y) * n + corner + x;
  tile[y][x] = a[i];
  for (int k = 0; k < kTile - 1; ++k) {
    __syncthreads();
    if (y > k && x == k) tile[y][k] /= tile[k][k];
    __syncthreads();
    if (y > k && x > k) tile[y][x] -= tile[y][k] * tile[k][x];
  }
  a[i] = tile[y][x];
}

__global__ void solvePerimeter(float* a, int corner, int n) {
  __shared__ float diagonal[kTile][kTile];
  __shared__ float beside[kTile][kTile];
  __shared__ float below[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, i = (corner + y) * n + corner + x;
  int offset = (blockIdx.x + 1) * kTile;
  diagonal[y][x] = a[i];
  beside[y][x] = a[i + offset];
  below[y][x] = a[i + offset * n];
  for (int k = 0; k < kTile; ++k) {
    __syncthreads();
    if (y > k) beside[y][x] -= diagonal[y][k] * beside[k][x];
    if (x == k) below[y][k] /= diagonal[k][k];
    __syncthreads();
    if (x > k) below[y][x] -= below[y][k] * diagonal[k][x];
  }
  a[i + offset] = beside[y][x];
  a[i + offset * n] = below[y][x];
}

__global__ void updateInterior(float* a, int corner, int n) {
  __shared__ float lower[kTile][kTile];
  __shared__ float upper[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y;
  int column = corner + (blockIdx.x + 1) * kTile + x, row = corner + (blockIdx.y + 1) * kTile + y;
  lower[y][x] = a[row * n + corner + x];
  upper[y][x] = a[(corner + y) * n + column];
  __syncthreads();
  float sum = 0.0f;
  for (int k = 0; k < kTile; ++k) sum += lower[y][k] * upper[k][x];
  a[row * n + column] -= sum;
}

namespace ocelot::workloads {

static void reference(float* a, int n) {
  for (int k = 0; k < n - 1; ++k) {
#pragma omp parallel for
    for (int row = k + 1; row < n; ++row) {
      const float factor = a[row * n + k] /= a[k * n + k];
      for (int x = k + 1; x < n; ++x) a[row * n + x] -= factor * a[k * n + x];
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kTile, 64 * std::cbrt(size));
  const auto matrix = harness.random<float>(elements(n, n), -1, 1);
  // Well above the eigenvalues of the random part, so that no pivot is small.
  for (int i = 0; i < n; ++i) matrix.host[i * n + i] += 2 * std::sqrt(n);
  const auto lu = harness.output<float>(matrix.count, 1e-5);
  const dim3 block(kTile, kTile);
  harness.run(
      {.operations = 2.0 * n * n * n / 3, .bytes = 8.0 * matrix.count},
      [&] {
        device::copy(lu.device, matrix.device, lu.bytes());
        for (int corner = 0; corner < n; corner += kTile) {
          LAUNCH(factorDiagonal, 1, block, lu.device, corner, n);
          const int rest = (n - corner) / kTile - 1;
          if (rest == 0) break;
          LAUNCH(solvePerimeter, rest, block, lu.device, corner, n);
          LAUNCH(updateInterior, dim3(rest, rest), block, lu.device, corner, n);
        }
      },
      [&] {
        std::memcpy(lu.host, matrix.host, lu.bytes());
        reference(lu.host, n);
      });
}

}  // namespace ocelot::workloads
