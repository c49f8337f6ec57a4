// What the matrix products have in common.
#pragma once

#include "tests/suites/harness/workload.h"

namespace ocelot::workloads {

inline Work productWork(double n, double inputBytes) {
  return {.operations = 2 * n * n * n, .bytes = (2 * inputBytes + sizeof(float)) * n * n};
}

/// c = a b, for square matrices stored by rows.
inline void referenceProduct(float* c, const float* a, const float* b, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) c[i * n + j] = 0;
    for (int k = 0; k < n; ++k) {
      const float factor = a[i * n + k];
      for (int j = 0; j < n; ++j) c[i * n + j] += factor * b[k * n + j];
    }
  }
}

/// A workload whose `launch(c, a, b, n)` multiplies floats, with n a multiple of `tile`.
template <typename Launch>
void runProduct(Harness& harness, double size, int tile, Launch launch) {
  const int n = multipleOf(tile, std::round(48 * std::cbrt(size))), count = elements(n, n);
  const auto a = harness.random<float>(count, -1, 1), b = harness.random<float>(count, -1, 1);
  const auto c = harness.output<float>(count, 1e-5);
  harness.run(
      productWork(n, sizeof(float)), [&] { launch(c.device, a.device, b.device, n); },
      [&] { referenceProduct(c.host, a.host, b.host, n); });
}

}  // namespace ocelot::workloads
