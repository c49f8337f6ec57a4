// What only PTX can ask of a texture: offsets, integer coordinates, half results and sizes. Also
// border colours.
// nvcc: -arch=sm_80 -std=c++17 --extended-lambda
#include "texture.h"

#define FOUR(r) "=f"(r.x), "=f"(r.y), "=f"(r.z), "=f"(r.w)

__device__ float shifted(cudaTextureObject_t texture, int2 offset) {
  float4 r;
  asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
      : FOUR(r)
      : "l"(texture), "f"(9.75f), "f"(8.5f), "r"(offset.x), "r"(offset.y));
  return r.x;
}

__device__ float4 gathered(cudaTextureObject_t texture, int2 offset) {
  float4 r;
  asm("tld4.r.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
      : FOUR(r)
      : "l"(texture), "f"(9.75f), "f"(8.5f), "r"(offset.x), "r"(offset.y));
  return r;
}

__device__ float indexed(cudaTextureObject_t texture, int2 at) {
  float4 r;
  asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
      : FOUR(r)
      : "l"(texture), "r"(at.x), "r"(at.y));
  return r.x;
}

__device__ uint2 halves(cudaTextureObject_t texture, float x) {
  uint2 r;
  asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %3}];"
      : "=r"(r.x), "=r"(r.y)
      : "l"(texture), "f"(x));
  return r;
}

__device__ int2 size_of(cudaTextureObject_t texture) {
  int2 r;
  asm("txq.width.b32 %0, [%2]; txq.height.b32 %1, [%2];" : "=r"(r.x), "=r"(r.y) : "l"(texture));
  return r;
}

template <class T>
void border(const char* label, cudaTextureReadMode read) {
  cudaTextureDesc desc = sampler(cudaFilterModePoint, cudaAddressModeBorder, kTexels, read);
  const float colour[] = {0.3f, -0.7f, 300.6f, 1};
  memcpy(desc.borderColor, colour, sizeof colour);
  auto texture = make_texture(resource(make_array(std::vector<T>(1), {1, 1, 0})), desc);
  report_bits(label, sample<float, float4>(std::vector<float>{-1}, [=] __device__(float x) {
                return tex2D<float4>(texture, x, 0);
              }));
}

int main() {
  auto image = resource(make_array(
      generate(20 * 18, [](unsigned i) { return float(i / 20 * 100 + i % 20 + 1); }), {20, 18, 0}));
  auto point = make_texture(image, sampler()),
       linear = make_texture(image, sampler(cudaFilterModeLinear));
  const std::vector<int2> offsets = {{0, 0}, {1, -1}, {-8, 7}, {7, -8}};
  report("offsets",
         sample<float>(offsets, [=] __device__(int2 offset) { return shifted(linear, offset); }));
  report("gather with offsets", sample<float, float4>(offsets, [=] __device__(int2 offset) {
           return gathered(point, offset);
         }));
  const std::vector<int2> indices = {{0, 0}, {19, 17}, {20, 1}, {-1, 1}, {3, 18}};
  report("integer coordinates",
         sample<float>(indices, [=] __device__(int2 at) { return indexed(point, at); }));
  report("integer coordinates, linear filter",
         sample<float>(indices, [=] __device__(int2 at) { return indexed(linear, at); }));
  report_bits("halves",
              sample<unsigned, uint2>(std::vector<float>{0.5f, 7.3f, 16.9f},
                                      [=] __device__(float x) { return halves(linear, x); }));
  report("size",
         sample<int, int2>(std::vector<int>{0}, [=] __device__(int) { return size_of(point); }));

  border<float4>("float4 border", cudaReadModeElementType);
  border<float2>("float2 border", cudaReadModeElementType);
  border<uchar4>("uchar4 border", cudaReadModeElementType);
  border<short4>("short4 border", cudaReadModeElementType);
  border<uchar4>("normalised uchar4 border", cudaReadModeNormalizedFloat);
  border<char4>("normalised char4 border", cudaReadModeNormalizedFloat);
  border<ushort4>("normalised ushort4 border", cudaReadModeNormalizedFloat);
}
