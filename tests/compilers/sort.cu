// A bitonic sort: shared memory, and barriers in nested loops.
#include "prelude.h"

template <typename T>
__device__ void order(T& low, T& high) {
  if (low <= high) return;
  const T larger = low;
  low = high;
  high = larger;
}

KERNEL {
  __shared__ unsigned keys[kThreads];
  const unsigned t = threadIdx.x;
  keys[t] = in[t];
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned step = run / 2; step > 0; step /= 2) {
      __syncthreads();
      const unsigned partner = t ^ step;
      if (partner > t) order(keys[t & run ? partner : t], keys[t & run ? t : partner]);
    }
  }
  __syncthreads();
  out[t] = keys[t];
}
