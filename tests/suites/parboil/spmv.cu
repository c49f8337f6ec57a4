// A sparse matrix in compressed rows times a vector, one thread to a row.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

__host__ __device__ float rowTimes(const float* x, int row, const int* rowStart, const int* columns,
                                   const float* values) {
  float sum = 0.0f;
  for (int k = rowStart[row]; k < rowStart[row + 1]; ++k) sum += values[k] * x[columns[k]];
  return sum;
}

__global__ void spmv(float* y, const int* rowStart, const int* columns, const float* values,
                     const float* x, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) y[row] = rowTimes(x, row, rowStart, columns, values);
}

namespace ocelot::workloads {

static void reference(float* y, const int* rowStart, const int* columns, const float* values,
                      const float* x, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) y[row] = rowTimes(x, row, rowStart, columns, values);
}

void workload(Harness& harness, double size) {
  const int rows = multipleOf(1, 1000 * size);
  const auto rowStart = harness.input<int>(rows + 1);
  for (int row = 0; row < rows; ++row) {
    rowStart.host[row + 1] = multipleOf(1, rowStart.host[row] + harness.uniform(3, 28));
  }
  const int entries = rowStart.host[rows];
  const auto columns = harness.random<int>(entries, 0, rows);
  const auto values = harness.random<float>(entries, -1, 1), x = harness.random<float>(rows, -1, 1);
  const auto y = harness.output<float>(rows, 1e-5);
  harness.run(
      {.operations = 2.0 * entries, .bytes = 8.0 * entries + 12.0 * rows},
      [&] {
        LAUNCH(spmv, blocksFor(rows, kBlock), kBlock, y.device, rowStart.device, columns.device,
               values.device, x.device, rows);
      },
      [&] { reference(y.host, rowStart.host, columns.host, values.host, x.host, rows); });
}

}  // namespace ocelot::workloads
