// The arithmetic of the linear filter on arbitrary texels of each format, and of normalised
// coordinates.
// nvcc: -arch=sm_80 -std=c++17 --extended-lambda
#include <cuda_fp16.h>

#include <cmath>
#include <string>

#include "texture.h"

constexpr unsigned kTexelCount = 512;

// 256 points whose coordinates lie between `low` and `low + range`. The range is a power of two.
std::vector<float3> scattered(float low, float range) {
  auto at = [=](unsigned i) { return low + range * (mix(i) >> 12) / (1 << 20); };
  return generate(256,
                  [=](unsigned i) { return make_float3(at(3 * i), at(3 * i + 1), at(3 * i + 2)); });
}

// Reads the same texels as a row, an image and a volume.
template <class T>
void filter(const std::string& label, const std::vector<T>& texels, cudaChannelFormatDesc format,
            cudaTextureDesc desc) {
  auto shaped = [&](cudaExtent extent) {
    cudaArray_t array;
    CHECK(cudaMalloc3DArray(&array, &format, extent));
    upload(array, texels);
    return make_texture(resource(array), desc);
  };
  auto row = shaped({kTexelCount, 0, 0}), image = shaped({32, 16, 0}), volume = shaped({8, 8, 8});
  report((label + ", 1-D").c_str(), sample<float>(scattered(0, 512), [=] __device__(float3 p) {
           return tex1D<float>(row, p.x);
         }));
  report((label + ", 2-D").c_str(), sample<float>(scattered(0, 16), [=] __device__(float3 p) {
           return tex2D<float>(image, p.x, p.y);
         }));
  report((label + ", 3-D").c_str(), sample<float>(scattered(0, 8), [=] __device__(float3 p) {
           return tex3D<float>(volume, p.x, p.y, p.z);
         }));
}

void formats() {
  const cudaTextureDesc linear = sampler(cudaFilterModeLinear);
  const auto floats = cudaCreateChannelDesc<float>();
  filter("whole floats", generate(kTexelCount, [](unsigned i) { return float(mix(i) % 256); }),
         floats, linear);
  for (int spread : {1, 30}) {
    auto texels = generate(kTexelCount, [=](unsigned i) {
      return std::ldexp(float(int(mix(i))), int(mix(~i) % spread) - 40);
    });
    filter("floats of " + std::to_string(spread) + " scales", texels, floats, linear);
  }
  filter("halves",
         generate(kTexelCount, [](unsigned i) { return (unsigned short)(mix(i) & 0xbfff); }),
         cudaCreateChannelDescHalf(), linear);

  auto bytes = generate(kTexelCount, [](unsigned i) { return (unsigned char)mix(i); });
  auto words = generate(kTexelCount, [](unsigned i) { return (unsigned short)mix(i); });
  cudaTextureDesc normalized =
      sampler(cudaFilterModeLinear, cudaAddressModeClamp, kTexels, cudaReadModeNormalizedFloat);
  filter("u8", bytes, cudaCreateChannelDesc<unsigned char>(), normalized);
  filter("s8", bytes, cudaCreateChannelDesc<signed char>(), normalized);
  filter("u16", words, cudaCreateChannelDesc<unsigned short>(), normalized);
  filter("s16", words, cudaCreateChannelDesc<short>(), normalized);
  normalized.sRGB = 1;
  filter("sRGB", bytes, cudaCreateChannelDesc<unsigned char>(), normalized);
  normalized.filterMode = cudaFilterModePoint;
  filter("sRGB, point", bytes, cudaCreateChannelDesc<unsigned char>(), normalized);
}

void coordinates() {
  for (unsigned width : {7, 1000}) {
    auto row = resource(
        make_array(generate(width, [](unsigned i) { return float(i + 1); }), {width, 0, 0}));
    auto edges = generate(1024, [=](unsigned i) { return float(int(i) - 300) / width; });
    for (auto [name, mode] : kAddressModes) {
      printf("%u texels, %s\n", width, name);
      auto point = make_texture(row, sampler(cudaFilterModePoint, mode, kNormalized));
      auto linear = make_texture(row, sampler(cudaFilterModeLinear, mode, kNormalized));
      report("on the edges of texels",
             sample<float>(edges, [=] __device__(float x) { return tex1D<float>(point, x); }));
      report("filtered", sample<float>(scattered(-2, 4), [=] __device__(float3 p) {
               return tex1D<float>(linear, p.x);
             }));
      report("not finite",
             sample<float>(std::vector<float>{NAN, INFINITY, -INFINITY},
                           [=] __device__(float x) { return tex1D<float>(point, x); }));
    }
  }
}

int main() {
  formats();
  coordinates();
}
