// Multiplies two square matrices through tiles in shared memory and checks every element.
//
//   matrix_product [SIDE]
#include <algorithm>
#include <random>
#include <vector>

#include "support.h"

constexpr int kTile = 32;

__global__ void multiply(float* c, const float* a, const float* b, int n) {
  __shared__ float tileA[kTile][kTile], tileB[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * kTile + x, row = blockIdx.y * kTile + y;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    tileA[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    tileB[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

using Matrix = std::vector<float>;

// Small whole numbers, so that every sum is exact in any order.
Matrix randomMatrix(int n, unsigned seed) {
  std::mt19937 engine(seed);
  Matrix matrix(n * n);
  for (float& element : matrix) element = static_cast<int>(engine() % 17) - 8;
  return matrix;
}

Matrix multiplyOnHost(const Matrix& a, const Matrix& b, int n) {
  Matrix c(n * n);
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
  return c;
}

float* upload(const Matrix& matrix) {
  float* copy = nullptr;
  check(cudaMalloc(&copy, matrix.size() * sizeof(float)));
  check(cudaMemcpy(copy, matrix.data(), matrix.size() * sizeof(float), cudaMemcpyHostToDevice));
  return copy;
}

int main(int argc, char** argv) {
  const int n = sizeArgument(argc, argv, 1024, 16384);
  const Matrix a = randomMatrix(n, 1), b = randomMatrix(n, 2);
  Matrix c(n * n);
  float *deviceA = upload(a), *deviceB = upload(b), *deviceC = upload(c);

  const unsigned tiles = (n + kTile - 1) / kTile;
  const auto launch = [&] {
    multiply<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(deviceC, deviceA, deviceB, n);
  };
  const float first = millisecondsOf(launch);
  const float again = millisecondsOf(launch);

  check(cudaMemcpy(c.data(), deviceC, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
  for (float* matrix : {deviceA, deviceB, deviceC}) check(cudaFree(matrix));
  const bool correct = c == multiplyOnHost(a, b, n);

  std::printf("Tiled product of %d x %d matrices: %s\n", n, n, correct ? "correct" : "WRONG");
  std::printf("  %.1f ms, %.1f GFLOP/s (the first run, with compilation: %.0f ms)\n", again,
              2.0 * n * n * n / again / 1e6, first);
  return correct ? 0 : 1;
}
