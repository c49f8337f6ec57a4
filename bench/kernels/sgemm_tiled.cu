// A matrix product through tiles in shared memory, one thread to an element.
#include "bench/kernels/matrix_product.h"

constexpr int kTile = 16;

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float tileA[kTile][kTile];
  __shared__ float tileB[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
  float sum = 0.0f;
  for (int start = 0; start < n; start += kTile) {
    tileA[y][x] = a[row * n + start + x];
    tileB[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

namespace ocelot::workloads {

void workload(Harness& harness, double size) {
  runProduct(harness, size, kTile, [](float* c, const float* a, const float* b, int n) {
    LAUNCH(multiply, dim3(n / kTile, n / kTile), dim3(kTile, kTile), c, a, b, n);
  });
}

}  // namespace ocelot::workloads
