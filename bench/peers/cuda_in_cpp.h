// Included before a workload's file so that it compiles as plain C++. Its host code and its
// reference are then real. Its kernels are only checked for their types, and a launch goes by name
// to their translation into OpenCL C.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <initializer_list>

#define __host__
#define __device__ static inline
#define __global__ static inline
#define __shared__ static
#define __constant__ [[maybe_unused]] static

#define UNROLLED _Pragma("GCC unroll 32")
#define LAUNCH(kernel, grid, block, ...) \
  ::ocelot::bench::Signature<decltype(kernel)>::launch(#kernel, grid, block, __VA_ARGS__)
#define SET_CONSTANT(symbol, values) ::ocelot::bench::setConstant(#symbol, values, sizeof(symbol))

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's names.
struct dim3 {
  dim3(unsigned x, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}

  unsigned x, y, z;
};

struct float2 {
  float x, y;
};

struct float4 {
  float x, y, z, w;
};

using __half = _Float16;
using cudaTextureObject_t = unsigned long long;

inline float2 make_float2(float x, float y) { return {x, y}; }
inline __half __float2half(float value) { return static_cast<__half>(value); }
inline float __half2float(__half value) { return value; }

template <typename T>
T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
T max(T a, T b) {
  return a < b ? b : a;
}

// Only kernels use these, so they need no definitions.
extern const dim3 threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
float __shfl_xor_sync(unsigned members, float value, int laneMask);
float rsqrtf(float value);
int atomicAdd(int* address, int value);
float atomicAdd(float* address, float value);
int atomicExch(int* address, int value);
template <typename T>
T tex2D(cudaTextureObject_t texture, float x, float y);
// NOLINTEND(readability-identifier-naming)

namespace ocelot::bench {

/// Here a device pointer or a texture is an OpenCL handle, so every argument is passed as bytes.
struct Argument {
  const void* value;
  size_t bytes;
};

void enqueue(const char* kernel, dim3 grid, dim3 block, std::initializer_list<Argument> arguments);
void setConstant(const char* symbol, const void* values, size_t bytes);

template <typename Kernel>
struct Signature;

template <typename... Parameters>
struct Signature<void(Parameters...)> {
  static void launch(const char* kernel, dim3 grid, dim3 block, Parameters... arguments) {
    enqueue(kernel, grid, block, {Argument{&arguments, sizeof(Parameters)}...});
  }
};

}  // namespace ocelot::bench
