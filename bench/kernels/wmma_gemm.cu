// A product of half-precision matrices on the tensor cores, one warp to a 16 by 16 tile. The
// reference is given the same numbers as floats.
#include "bench/kernels/matrix_product.h"

constexpr int kTile = 16;
constexpr int kWarpsAcross = 2;

#ifdef __CUDACC__
#include <mma.h>

__global__ void multiply(float* c, const __half* a, const __half* b, int n) {
  using namespace nvcuda::wmma;
  int left = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * kTile;
  int top = (blockIdx.y * blockDim.y + threadIdx.y) * kTile;
  fragment<matrix_a, kTile, kTile, kTile, __half, row_major> tileA;
  fragment<matrix_b, kTile, kTile, kTile, __half, row_major> tileB;
  fragment<accumulator, kTile, kTile, kTile, float> sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += kTile) {
    load_matrix_sync(tileA, a + top * n + k, n);
    load_matrix_sync(tileB, b + k * n + left, n);
    mma_sync(sum, tileA, tileB, sum);
  }
  store_matrix_sync(c + top * n + left, sum, n, mem_row_major);
}
#else
void multiply(float* c, const __half* a, const __half* b, int n);
#endif

namespace ocelot::workloads {

/// Rounds `values` to half precision, and returns them in that type.
static Array<__half> roundToHalf(Harness& harness, Array<float> values) {
  const auto halves = harness.input<__half>(values.count);
  for (int i = 0; i < values.count; ++i) {
    halves.host[i] = __float2half(values.host[i]);
    values.host[i] = __half2float(halves.host[i]);
  }
  return halves;
}

void workload(Harness& harness, double size) {
  const int span = kWarpsAcross * kTile;
  const int n = multipleOf(span, std::round(64 * std::cbrt(size))), count = elements(n, n);
  const auto a = harness.random<float>(count, -1, 1), b = harness.random<float>(count, -1, 1);
  const auto halfA = roundToHalf(harness, a), halfB = roundToHalf(harness, b);
  const auto c = harness.output<float>(count, 1e-4);
  const dim3 grid(n / span, n / span), block(32 * kWarpsAcross, kWarpsAcross);
  harness.run(
      productWork(n, sizeof(__half)),
      [&] { LAUNCH(multiply, grid, block, c.device, halfA.device, halfB.device, n); },
      [&] { referenceProduct(c.host, a.host, b.host, n); });
}

}  // namespace ocelot::workloads
