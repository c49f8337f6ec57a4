// Formatted surface stores, reductions, sizes, and reads that are narrower or wider than a texel.
// nvcc: -arch=sm_80 -std=c++17 --extended-lambda
#include "texture.h"

__global__ void store(cudaSurfaceObject_t surface, uint4 v) {
  asm volatile("sust.p.2d.v4.b32.trap [%0, {1, 0}], {%1, %2, %3, %4};" ::"l"(surface), "r"(v.x),
               "r"(v.y), "r"(v.z), "r"(v.w));
}

__global__ void reduce(cudaSurfaceObject_t surface) {
  unsigned value = mix(blockIdx.x * blockDim.x + threadIdx.x);
  asm volatile("sured.b.add.2d.u32.trap [%0, {0, 0}], %1;" ::"l"(surface), "r"(value));
  asm volatile("sured.b.min.2d.s32.trap [%0, {4, 0}], %1;" ::"l"(surface), "r"(value));
  asm volatile("sured.b.max.2d.u32.trap [%0, {8, 0}], %1;" ::"l"(surface), "r"(value));
  asm volatile("sured.b.or.2d.b32.trap [%0, {0, 1}], %1;" ::"l"(surface), "r"(value & 0xff00));
  asm volatile("sured.b.and.2d.b32.trap [%0, {4, 1}], %1;" ::"l"(surface), "r"(value | 0xff00));
}

__device__ int2 size_of(cudaSurfaceObject_t surface) {
  int2 r;
  asm("suq.width.b32 %0, [%2]; suq.height.b32 %1, [%2];" : "=r"(r.x), "=r"(r.y) : "l"(surface));
  return r;
}

template <class T>
void formatted(const char* label, uint4 value,
               cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaArray_t array;
  CHECK(cudaMallocArray(&array, &format, 2, 1, cudaArraySurfaceLoadStore));
  upload(array, std::vector<T>(2));
  store<<<1, 1>>>(make_surface(array), value);
  report_bits(label, download<T>(array));
}

int main() {
  const uint4 integers = {300, unsigned(-5), unsigned(-300), 7},
              floats = {0x3e99999a, 0xbf7fffff, 0x47c35000, 0x3f801800};
  formatted<uchar4>("uchar4", integers);
  formatted<char4>("char4", integers);
  formatted<short2>("short2", integers);
  formatted<float2>("float2", floats);
  formatted<ushort4>("half4", floats, {16, 16, 16, 16, cudaChannelFormatKindFloat});

  cudaArray_t array =
      make_array(generate(10, [](unsigned i) { return 0x04030201u + 0x04040404u * i; }), {5, 2, 0},
                 cudaArraySurfaceLoadStore);
  auto surface = make_surface(array);
  report("size",
         sample<int, int2>(std::vector<int>{0}, [=] __device__(int) { return size_of(surface); }));
  const std::vector<int> bytes = {-3, 5, 19, 40}, pairs = {-8, 8, 16, 40};
  report("bytes, clamped", sample<int>(bytes, [=] __device__(int x) {
           return int(surf2Dread<unsigned char>(surface, x, 1, cudaBoundaryModeClamp));
         }));
  report_bits("pairs, clamped", sample<unsigned, uint2>(pairs, [=] __device__(int x) {
                return surf2Dread<uint2>(surface, x, 0, cudaBoundaryModeClamp);
              }));
  report_bits("pairs, zero outside", sample<unsigned, uint2>(pairs, [=] __device__(int x) {
                return surf2Dread<uint2>(surface, x, 0, cudaBoundaryModeZero);
              }));
  reduce<<<8, 64>>>(surface);
  report_bits("reduced", download<unsigned>(array));
}
