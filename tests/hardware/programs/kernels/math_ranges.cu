// powf on the parts of a float4, and sinf and cosf of huge arguments, within CUDA's stated errors.
#include <cmath>

#include "common.h"

__global__ void powers(const float4* in, float exponent, float4* out) {
  float4 x = in[threadIdx.x];
  out[threadIdx.x] = {powf(x.x, exponent), powf(x.y, exponent), powf(x.z, exponent),
                      powf(x.w, exponent)};
}

__global__ void waves(const float* in, float* sines, float* cosines) {
  sines[threadIdx.x] = sinf(in[threadIdx.x]);
  cosines[threadIdx.x] = cosf(in[threadIdx.x]);
}

// Whether each result is within `ulps` units in the last place of the correctly rounded one.
template <class F>
bool within(int ulps, const std::vector<float>& in, const std::vector<float>& out, F exact) {
  for (size_t i = 0; i < in.size(); ++i) {
    float rounded = exact(double(in[i]));
    double unit = std::ldexp(1.0, std::ilogb(rounded) - 23);
    if (!(std::fabs(double(out[i]) - rounded) <= ulps * unit)) return false;
  }
  return true;
}

int main() {
  auto bases = generate(160, [](unsigned i) { return (mix(i) % 100000 + 1) / 997.0f; });
  Buffer<float> in(bases), out(bases.size());
  for (float exponent : {2.2f, -0.5f, 13.0f}) {
    powers<<<1, 40>>>((float4*)in.ptr, exponent, (float4*)out.ptr);
    require(within(4, bases, out.host(), [=](double x) { return pow(x, double(exponent)); }),
            "powf within 4 ulp");
  }

  std::vector<float> angles = {1e6f, 1e30f, -1e30f, 105615.0f, 3e38f, 0.5f};
  Buffer<float> x(angles), sines(angles.size()), cosines(angles.size());
  waves<<<1, angles.size()>>>(x, sines, cosines);
  require(within(2, angles, sines.host(), [](double a) { return sin(a); }), "sinf within 2 ulp");
  require(within(2, angles, cosines.host(), [](double a) { return cos(a); }), "cosf within 2 ulp");
}
