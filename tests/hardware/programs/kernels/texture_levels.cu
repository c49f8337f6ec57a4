// The level of detail that gradients give, filtering across levels and cubemap faces, and resource
// views.
// nvcc: -arch=sm_80 -std=c++17 --extended-lambda
#include "texture.h"

// Texel i of each level holds `value(level, i)`.
template <class F>
cudaResourceDesc pyramid(cudaExtent size, unsigned levels, F value) {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMipmappedArray_t mipmap;
  CHECK(cudaMallocMipmappedArray(&mipmap, &format, size, levels));
  for (unsigned level = 0; level < levels; ++level) {
    cudaArray_t array;
    CHECK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
    cudaExtent extent = extent_of(array);
    upload(array, generate(extent.width * extent.height * extent.depth,
                           [&](unsigned i) { return float(value(level, i)); }));
  }
  return resource(mipmap);
}

// Points whose coordinates lie between -1 and 1.
std::vector<float4> scattered(unsigned count) {
  auto at = [](unsigned i) { return float(int(mix(i)) >> 12) / (1 << 19); };
  return generate(count, [=](unsigned i) {
    return make_float4(at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3));
  });
}

void levels() {
  cudaTextureDesc desc = sampler(cudaFilterModePoint, cudaAddressModeWrap, kNormalized);
  desc.mipmapFilterMode = cudaFilterModeLinear;
  desc.maxMipmapLevelClamp = 6;
  auto numbered = pyramid({64, 64, 0}, 7, [](unsigned level, unsigned) { return 256 * level; });
  auto lod = make_texture(numbered, desc);
  report("one gradient", sample<float>(scattered(32), [=] __device__(float4 p) {
           return tex2DGrad<float>(lod, 0, 0, {p.x, 0}, {0, 0});
         }));
  report("gradients along the axes", sample<float>(scattered(32), [=] __device__(float4 p) {
           return tex2DGrad<float>(lod, 0, 0, {p.x, 0}, {0, p.y});
         }));

  cudaResourceViewDesc view = {cudaResViewFormatFloat1, 64, 64, 0, 2, 4, 0, 0};
  cudaTextureObject_t middle;
  CHECK(cudaCreateTextureObject(&middle, &numbered, &desc, &view));
  report("a view of levels 2 to 4",
         sample<float>(std::vector<float>{0, 0.5f, 2, 5}, [=] __device__(float level) {
           return tex2DLod<float>(middle, 0, 0, level);
         }));

  desc.mipmapLevelBias = -0.3f;
  desc.minMipmapLevelClamp = 1.3f;
  desc.maxMipmapLevelClamp = 4.7f;
  auto biased = make_texture(numbered, desc);
  report("bias and clamps", sample<float>(scattered(32), [=] __device__(float4 p) {
           return tex2DLod<float>(biased, 0, 0, 3 + 4 * p.x);
         }));

  desc = sampler(cudaFilterModeLinear, cudaAddressModeWrap, kNormalized);
  desc.mipmapFilterMode = cudaFilterModeLinear;
  desc.maxMipmapLevelClamp = 4;
  auto noise =
      make_texture(pyramid({20, 12, 0}, 5,
                           [](unsigned level, unsigned i) { return mix(i + 999 * level) % 256; }),
                   desc);
  report("trilinear", sample<float>(scattered(512), [=] __device__(float4 p) {
           return tex2DLod<float>(noise, p.x, p.y, 2 + 2 * p.z);
         }));
}

void cubemaps() {
  auto faces = resource(make_array(generate(6 * 16, [](unsigned i) { return float(mix(i) % 256); }),
                                   {4, 4, 6}, cudaArrayCubemap));
  auto show = [&](const char* label, cudaTextureDesc desc) {
    auto cube = make_texture(faces, desc);
    report(label, sample<float>(scattered(256), [=] __device__(float4 d) {
             return texCubemap<float>(cube, d.x, d.y, d.z);
           }));
  };
  for (auto [name, mode] : kAddressModes)
    show(name, sampler(cudaFilterModeLinear, mode, kNormalized));
  cudaTextureDesc seamless = sampler(cudaFilterModeLinear, cudaAddressModeClamp, kNormalized);
  seamless.seamlessCubemap = 1;
  show("seamless", seamless);
}

int main() {
  levels();
  cubemaps();
}
