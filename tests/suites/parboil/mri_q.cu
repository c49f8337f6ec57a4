// The matrix Q of non-Cartesian MRI reconstruction: at each voxel, a Fourier sum over the scan's
// samples. A sample is its place in k-space and, in w, its squared magnitude. The samples pass
// through constant memory, a batch to each launch.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 128;
constexpr int kBatch = 128;

__constant__ float4 batch[kBatch];

__host__ __device__ float phaseAt(float4 sample, float x, float y, float z) {
  return 6.2831853f * (sample.x * x + sample.y * y + sample.z * z);
}

// `voxels` holds n values of x, then of y, then of z; `q` holds n real parts, then the imaginary.
__global__ void addBatch(float* q, const float* voxels, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = voxels[i], y = voxels[n + i], z = voxels[2 * n + i];
  float re = q[i], im = q[n + i];
  for (int k = 0; k < kBatch; ++k) {
    float phase = phaseAt(batch[k], x, y, z);
    re += batch[k].w * cosf(phase);
    im += batch[k].w * sinf(phase);
  }
  q[i] = re;
  q[n + i] = im;
}

namespace ocelot::workloads {

constexpr int kSamples = 2 * kBatch;

static void reference(float* q, const float* voxels, const float4* samples, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const float x = voxels[i], y = voxels[n + i], z = voxels[2 * n + i];
    float re = 0, im = 0;
    for (int k = 0; k < kSamples; ++k) {
      const float phase = phaseAt(samples[k], x, y, z);
      re += samples[k].w * std::cos(phase);
      im += samples[k].w * std::sin(phase);
    }
    q[i] = re;
    q[n + i] = im;
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(1, 200 * size);
  const auto voxels = harness.random<float>(elements(3, n), -0.5, 0.5);
  const auto q = harness.output<float>(2 * n, 1e-4);
  const auto draw = [&](int low, int high) {
    return static_cast<float>(harness.uniform(low, high));
  };
  float4 samples[kSamples];
  for (float4& sample : samples) sample = {draw(-8, 8), draw(-8, 8), draw(-8, 8), draw(0, 1)};
  harness.run(
      {.operations = 12.0 * kSamples * n, .bytes = 20.0 * n},
      [&] {
        device::clear(q.device, q.bytes());
        for (int start = 0; start < kSamples; start += kBatch) {
          SET_CONSTANT(batch, samples + start);
          LAUNCH(addBatch, blocksFor(n, kBlock), kBlock, q.device, voxels.device, n);
        }
      },
      [&] { reference(q.host, voxels.host, samples, n); });
}

}  // namespace ocelot::workloads
