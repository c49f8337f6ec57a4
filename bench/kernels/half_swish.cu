// Scales and shifts half-precision numbers, two to a thread, and applies the hard swish activation.
#include "tests/suites/harness/workload.h"

constexpr int kBlock = 256;

#ifdef __CUDACC__
#include <cuda_fp16.h>

__global__ void activate(__half* out, const __half* in, float scale, float shift, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  __half2 x = reinterpret_cast<const __half2*>(in)[i];
  x = __hfma2(x, __float2half2_rn(scale), __float2half2_rn(shift));
  __half2 gate = __hfma2(x, __float2half2_rn(1.0f / 6), __float2half2_rn(0.5f));
  gate = __hmin2(__hmax2(gate, __float2half2_rn(0.0f)), __float2half2_rn(1.0f));
  reinterpret_cast<__half2*>(out)[i] = __hmul2(x, gate);
}
#else
void activate(__half* out, const __half* in, float scale, float shift, int pairs);
#endif

namespace ocelot::workloads {

static void reference(__half* out, const __half* in, float scale, float shift, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const float x = __half2float(in[i]) * scale + shift;
    // GCC would make a clamp into branches, which random data defeats.
    const float gate = (std::abs(x + 3) - std::abs(x - 3) + 6) * (1.0f / 12);
    out[i] = __float2half(x * gate);
  }
}

void workload(Harness& harness, double size) {
  const int n = multipleOf(2, 2000 * size), blocks = blocksFor(n / 2, kBlock);
  const float scale = 1.5f, shift = 0.25f;
  const auto in = harness.input<__half>(n), out = harness.output<__half>(n, 2e-3);
  for (int i = 0; i < n; ++i) in.host[i] = __float2half(harness.uniform(-3, 3));
  harness.run(
      {.operations = 7.0 * n, .bytes = 4.0 * n},
      [&] { LAUNCH(activate, blocks, kBlock, out.device, in.device, scale, shift, n / 2); },
      [&] { reference(out.host, in.host, scale, shift, n); });
}

}  // namespace ocelot::workloads
