// Kernels built to flush subnormals, on values near that limit, and one between them that keeps
// its own in double precision.
// nvcc: -ftz=true
#include "common.h"

constexpr int kCount = 4096;

__global__ void flushing(float* out, const float* in, float one) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = in[i], b = in[(i + 1) % kCount], scale = 0.25f + i % 7 * 0.25f;
  float results[] = {__fadd_rn(a, b),   __fmul_rn(a, scale), __fmaf_rn(a, scale, -b),
                     __fmul_rn(a, one), __fdiv_rn(a, scale), fminf(a, b),
                     a < b ? a : 2.0f,  sqrtf(fabsf(a)),     a};
  for (int k = 0; k < 9; ++k) out[k * kCount + i] = results[k];
}

__global__ void keeping(double* out, const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __fadd_rn(in[i], in[i]) * 1e-275;
}

int main() {
  Buffer<float> in(generate(kCount, [](unsigned i) {
    unsigned bits = mix(i) & 0x81ffffff;
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
  }));
  Buffer<float> singles(9 * kCount);
  Buffer<double> doubles(kCount);
  flushing<<<kCount / 128, 128>>>(singles, in, 1.0f);
  keeping<<<kCount / 128, 128>>>(doubles, in);
  report("singles", singles);
  report("doubles", doubles);
}
