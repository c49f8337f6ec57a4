// A multiple of one vector plus another.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

__global__ void saxpy(float* out, const float* x, const float* y, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = a * x[i] + y[i];
}

namespace ocelot::workloads {

static void reference(float* out, const float* x, const float* y, float a, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = a * x[i] + y[i];
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 1000 * size);
  const float a = 1.5f;
  const auto x = harness.random<float>(n, -1, 1), y = harness.random<float>(n, -1, 1);
  const auto out = harness.output<float>(n, 1e-5);
  harness.run(
      {.operations = 2.0 * n, .bytes = 12.0 * n},
      [&] { LAUNCH(saxpy, blocksFor(n, kBlock), kBlock, out.device, x.device, y.device, a, n); },
      [&] { reference(out.host, x.host, y.host, a, n); });
}

}  // namespace ocelot::workloads
