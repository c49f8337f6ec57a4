// Prefix sums by shuffles, mixed with a count by ballots and a shared atomic.
#include "prelude.h"

constexpr unsigned kAllLanes = 0xffffffff;

__device__ unsigned warpScan(unsigned value) {
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned before = __shfl_up_sync(kAllLanes, value, step);
    if (threadIdx.x % 32 >= step) value += before;
  }
  return value;
}

KERNEL {
  __shared__ unsigned totals[kThreads / 32];
  __shared__ int odd;
  const unsigned t = threadIdx.x;
  if (t == 0) odd = 0;
  __syncthreads();
  unsigned sum = warpScan(in[t]);
  const unsigned oddLanes = __ballot_sync(kAllLanes, in[t] % 2 == 1);
  if (t % 32 == 31) {
    totals[t / 32] = sum;
    atomicAdd(&odd, __popc(oddLanes));
  }
  __syncthreads();
  for (unsigned warp = 0; warp < t / 32; ++warp) sum += totals[warp];
  out[t] = sum ^ odd;
}
