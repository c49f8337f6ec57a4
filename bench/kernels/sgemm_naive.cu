// A matrix product straight from global memory, one thread to an element.
#include "bench/kernels/matrix_product.h"

constexpr int kTile = 16;

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || column >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

namespace ocelot::workloads {

void workload(Harness& harness, double size) {
  runProduct(harness, size, kTile, [](float* c, const float* a, const float* b, int n) {
    LAUNCH(multiply, dim3(n / kTile, n / kTile), dim3(kTile, kTile), c, a, b, n);
  });
}

}  // namespace ocelot::workloads
