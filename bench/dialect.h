// Lets one kernel text compile as CUDA and as OpenCL C. Each macro is the language's own idiom.
#ifdef __CUDACC__

#define KERNEL __global__ void
#define FUNCTION __device__
#define GLOBAL
#define SHARED __shared__
#define BARRIER() __syncthreads()
#define LOCAL_X threadIdx.x
#define LOCAL_Y threadIdx.y
#define GROUP_X blockIdx.x
#define GROUP_Y blockIdx.y
#define LOCAL_SIZE blockDim.x
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_SIZE (gridDim.x * blockDim.x)

#else

#define KERNEL __kernel void
#define FUNCTION static
#define GLOBAL __global
#define SHARED __local
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_X get_local_id(0)
#define LOCAL_Y get_local_id(1)
#define GROUP_X get_group_id(0)
#define GROUP_Y get_group_id(1)
#define LOCAL_SIZE get_local_size(0)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define GLOBAL_SIZE get_global_size(0)

#define atomicAdd atomic_add
#define expf exp
#define fabsf fabs
#define fmaf fma
#define logf log
#define rsqrtf rsqrt
#define sqrtf sqrt

#endif
