// Follows an ensemble of points through Lorenz's equations in double precision, by Heun's method.
// The state is n values of x, then of y, then of z.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 128;
constexpr double kSigma = 10.0;
constexpr double kRho = 28.0;
constexpr double kBeta = 8.0 / 3.0;
constexpr double kTimeStep = 0.005;

__host__ __device__ void takeStep(double* x, double* y, double* z) {
  double dx = kSigma * (*y - *x), dy = *x * (kRho - *z) - *y, dz = *x * *y - kBeta * *z;
  double px = *x + kTimeStep * dx, py = *y + kTimeStep * dy, pz = *z + kTimeStep * dz;
  *x += 0.5 * kTimeStep * (dx + kSigma * (py - px));
  *y += 0.5 * kTimeStep * (dy + px * (kRho - pz) - py);
  *z += 0.5 * kTimeStep * (dz + px * py - kBeta * pz);
}

__global__ void integrate(double* out, const double* in, int steps, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double x = in[i], y = in[n + i], z = in[2 * n + i];
  for (int step = 0; step < steps; ++step) takeStep(&x, &y, &z);
  out[i] = x;
  out[n + i] = y;
  out[2 * n + i] = z;
}

namespace ocelot::workloads {

static void reference(double* out, const double* in, int steps, int n) {
#pragma omp parallel for
  for (int start = 0; start < n; start += kBlock) {
    const int end = min(start + kBlock, n);
    for (int i = start; i < end; ++i) {
      for (int axis = 0; axis < 3; ++axis) out[axis * n + i] = in[axis * n + i];
    }
    for (int step = 0; step < steps; ++step) {
#pragma omp simd
      for (int i = start; i < end; ++i) takeStep(out + i, out + n + i, out + 2 * n + i);
    }
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 200 * size), steps = 200;
  const auto in = harness.random<double>(elements(3, n), -10, 10);
  const auto out = harness.output<double>(in.count, 1e-9);
  harness.run(
      {.operations = 31.0 * steps * n, .bytes = 48.0 * n},
      [&] { LAUNCH(integrate, blocksFor(n, kBlock), kBlock, out.device, in.device, steps, n); },
      [&] { reference(out.host, in.host, steps, n); });
}

}  // namespace ocelot::workloads
