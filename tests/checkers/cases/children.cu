// Dynamic parallelism.

#include "tests/checkers/cases/case.h"

__global__ void bump(int* data) { data[threadIdx.x] += 1; }

namespace parent_goes_on {
__global__ void parent(int* data, bool bug) {
  data[threadIdx.x] = threadIdx.x + 1;  // BUG
  if (!bug) __syncthreads();
  if (threadIdx.x == 0) bump<<<1, 64>>>(data);
}
CASE(parent_goes_on, "race/streams", "") { parent<<<1, 64>>>(Buffer(64), bug); }
}  // namespace parent_goes_on

namespace tail_launch {
__global__ void parent(int* data, bool bug) {
  data[blockIdx.x] = 1;  // BUG
  if (blockIdx.x != 0) return;
  bump<<<1, 32, 0, cudaStreamFireAndForget>>>(data + 32);
  bump<<<1, bug ? 32 : 64, 0, bug ? cudaStreamFireAndForget : cudaStreamTailLaunch>>>(data);
}
CASE(tail_launch, "race/streams", "") { parent<<<8, 1>>>(Buffer(64), bug); }
}  // namespace tail_launch

namespace siblings {
__global__ void child(int* data) {
  data[threadIdx.x] += 1;  // BUG
}
__global__ void parent(int* data) {
  cudaMemsetAsync(data + 32 + blockIdx.x, 1, sizeof(int));
  for (int i = 0; i < 2; ++i) child<<<1, 32>>>(data);
}
CASE(siblings, "race/streams", "") { parent<<<bug ? 2 : 1, 1>>>(Buffer(64)); }
}  // namespace siblings
