// The gravitational acceleration of each body from all others. A body is its position and, in w,
// its mass.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

__global__ void accelerate(float* acceleration, const float4* bodies, float softening, int n) {
  __shared__ float4 tile[kBlock];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 self = bodies[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int start = 0; start < n; start += kBlock) {
    tile[t] = bodies[start + t];
    __syncthreads();
    for (int j = 0; j < kBlock; ++j) {
      float4 other = tile[j];
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
      float pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }
  acceleration[3 * i] = ax;
  acceleration[3 * i + 1] = ay;
  acceleration[3 * i + 2] = az;
}

namespace ocelot::workloads {

static void reference(float* acceleration, const float4* bodies, float softening, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const float4 self = bodies[i];
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; ++j) {
      const float dx = bodies[j].x - self.x, dy = bodies[j].y - self.y, dz = bodies[j].z - self.z;
      const float square = dx * dx + dy * dy + dz * dz + softening;
      const float pull = bodies[j].w / (square * std::sqrt(square));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    acceleration[3 * i] = ax;
    acceleration[3 * i + 1] = ay;
    acceleration[3 * i + 2] = az;
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(kBlock, 2 * kBlock * std::sqrt(size));
  const float softening = 0.01f;
  const auto bodies = harness.input<float4>(n);
  const auto draw = [&] { return static_cast<float>(harness.uniform(0, 1)); };
  for (int i = 0; i < n; ++i) bodies.host[i] = {draw(), draw(), draw(), draw()};
  const auto out = harness.output<float>(elements(3, n), 1e-4);
  harness.run(
      {.operations = 19.0 * n * n, .bytes = 28.0 * n},
      [&] { LAUNCH(accelerate, n / kBlock, kBlock, out.device, bodies.device, softening, n); },
      [&] { reference(out.host, bodies.host, softening, n); });
}

}  // namespace ocelot::workloads
