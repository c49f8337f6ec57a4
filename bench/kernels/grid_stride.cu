// A leaky rectifier, by a fixed grid that strides over the data.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;
constexpr int kBlocks = 120;

__global__ void rectify(float* out, const float* x, float slope, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float value = x[i];
    out[i] = value > 0.0f ? value : slope * value;
  }
}

namespace ocelot::workloads {

static void reference(float* out, const float* x, float slope, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) out[i] = max(x[i], slope * x[i]);
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 65536 * size);
  const float slope = 0.125f;
  const auto x = harness.random<float>(n, -1, 1), out = harness.output<float>(n);
  harness.run(
      {.operations = 2.0 * n, .bytes = 8.0 * n},
      [&] { LAUNCH(rectify, kBlocks, kBlock, out.device, x.device, slope, n); },
      [&] { reference(out.host, x.host, slope, n); });
}

}  // namespace ocelot::workloads
