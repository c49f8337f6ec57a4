// CUDA's words in OpenCL C, each as that language's own idiom. to_opencl.py does what a macro
// cannot.
#define __host__
#define __device__ static
#define __global__ __kernel
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define __shfl_xor_sync(members, value, laneMask) sub_group_shuffle_xor(value, laneMask)
#define UNROLLED _Pragma("unroll")

#define cosf cos
#define expf exp
#define fabsf fabs
#define fmaf fma
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sinf sin
#define sqrtf sqrt
#define make_float2(x, y) (float2)(x, y)

#define OVERLOADED static __attribute__((overloadable))
OVERLOADED int atomicAdd(__global int* address, int value) { return atomic_add(address, value); }
OVERLOADED int atomicAdd(__local int* address, int value) { return atomic_add(address, value); }
OVERLOADED float atomicAdd(__global float* address, float value) {
  return atomic_fetch_add_explicit((volatile __global atomic_float*)address, value,
                                   memory_order_relaxed);
}
#define atomicExch atomic_xchg

#define cudaTextureObject_t __read_only image2d_t
__constant sampler_t kSampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
#define tex2D(texture, u, v) read_imagef(texture, kSampler, (float2)(u, v)).x
