// What these kernels need of CUDA. clang 19 cannot read CUDA 13's headers, so it gets them from
// here.
#pragma once

#ifdef __clang__
#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __shfl_up_sync(mask, value, delta) __nvvm_shfl_sync_up_i32(mask, value, delta, 0)
#define __ballot_sync __nvvm_vote_ballot_sync
#define __popc __builtin_popcount
#define atomicAdd __nvvm_atom_add_gen_i
#define sqrt __builtin_sqrt
#endif

constexpr int kThreads = 256;

// One block runs this, with one input and one output for each thread.
#define KERNEL extern "C" __global__ void form(const unsigned* in, unsigned* out, void*)
