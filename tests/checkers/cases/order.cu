// Races and synchronisation. It is built with -G as well.

#include "tests/checkers/cases/case.h"

namespace same_value_beside_race {
__global__ void flag(int* found, int* count, bool bug) {
  *found = 1;
  if (bug) *count = threadIdx.x;  // BUG
}
CASE(same_value_beside_race, "race/data", "") { flag<<<2, 64>>>(Buffer(1), Buffer(1), bug); }
}  // namespace same_value_beside_race

namespace same_value_on_request {
__global__ void flag(int* found, bool bug) {
  if (bug || blockIdx.x + threadIdx.x == 0) *found = 1;  // BUG
}
CASE(same_value_on_request, "race/same-value", "--same-value-races on") {
  flag<<<2, 64>>>(Buffer(1), bug);
}
}  // namespace same_value_on_request

namespace lockstep {
__global__ void reduce(int* out, int first) {
  __shared__ volatile int sums[128];
  const int t = threadIdx.x;
  sums[t] = t;
  __syncthreads();
  for (int half = first; half > 0; half /= 2) {
    if (t < half) sums[t] = sums[t] + sums[t + half];  // BUG
  }
  if (t == 0) *out = sums[0];
}
CASE(lockstep, "race/volatile", "--lockstep on") { reduce<<<1, 128>>>(Buffer(1), bug ? 64 : 32); }
}  // namespace lockstep

namespace compare_and_swap_loop {
__global__ void add(int* total, bool bug) {
  int seen = bug ? *total : atomicOr(total, 0);  // BUG
  for (int assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS(total, assumed, __float_as_int(__int_as_float(assumed) + 1));  // BUG
  }
}
CASE(compare_and_swap_loop, "race/mixed-atomic", "") { add<<<2, 64>>>(Buffer(1), bug); }
}  // namespace compare_and_swap_loop

namespace spin_lock {
__global__ void count(int* lock, int* total, bool bug) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *total += 1;  // BUG
  bug ? __threadfence_block() : __threadfence();
  atomicExch(lock, 0);
}
CASE(spin_lock, "race/data", "") { count<<<4, 40>>>(Buffer(1), Buffer(1), bug); }
}  // namespace spin_lock

namespace last_block {
__device__ unsigned arrived;
__global__ void sum(volatile int* partial, int* total, bool bug) {
  __shared__ bool isLast;
  if (bug) __threadfence();
  partial[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x + 1;  // BUG
  if (!bug) __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) isLast = atomicInc(&arrived, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!isLast) return;
  for (int b = 0; b < gridDim.x; ++b)
    atomicAdd(total, partial[b * blockDim.x + threadIdx.x]);  // BUG
  if (threadIdx.x == 0) arrived = 0;
}
CASE(last_block, "race/volatile", "") { sum<<<50, 64>>>(Buffer(50 * 64), Buffer(1), bug); }
}  // namespace last_block

namespace last_thread {
__global__ void sum(int* partial, unsigned* arrived, int* total, bool bug) {
  partial[threadIdx.x] = threadIdx.x + 1;  // BUG
  __threadfence();
  if (atomicAdd(arrived, 1) != blockDim.x - 1) return;
  if (!bug) __threadfence();
  for (int t = 0; t < blockDim.x; ++t) *total += partial[t];  // BUG
}
CASE(last_thread, "race/data", "") {
  sum<<<1, 64>>>(Buffer(64), Buffer<unsigned>(1), Buffer(1), bug);
}
}  // namespace last_thread

namespace atomic_without_barrier {
__global__ void count(int* out, bool bug) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 1);  // BUG
  if (!bug) __syncthreads();
  if (threadIdx.x == 0) *out = total;  // BUG
}
CASE(atomic_without_barrier, "race/mixed-atomic", "") { count<<<1, 64>>>(Buffer(1), bug); }
}  // namespace atomic_without_barrier

namespace named_barriers {
__global__ void pipeline(int* out, bool bug) {
  __shared__ int slots[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x >= 64) return;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      if (bug) asm volatile("bar.arrive 1, 64;" ::: "memory");
      slots[lane] = round + 1;  // BUG
      if (!bug) asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      out[lane] += slots[31 - lane];  // BUG
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}
CASE(named_barriers, "race/data", "") { pipeline<<<1, 96>>>(Buffer(32), bug); }
}  // namespace named_barriers

namespace syncwarp_of_wrong_half {
__global__ void exchange(int* out, int distance) {
  __shared__ int slots[32];
  slots[threadIdx.x] = threadIdx.x;  // BUG
  if (threadIdx.x % 2 == 0) {
    out[threadIdx.x] = 1;
    __syncwarp(threadIdx.x < 16 ? 0xffffU : 0xffff0000U);
  } else {
    __syncwarp(threadIdx.x < 16 ? 0xffffU : 0xffff0000U);
    out[threadIdx.x] = slots[threadIdx.x ^ distance];  // BUG
  }
}
CASE(syncwarp_of_wrong_half, "race/data", "") { exchange<<<1, 32>>>(Buffer(32), bug ? 17 : 1); }
}  // namespace syncwarp_of_wrong_half

namespace copy_in_another_stream {
__global__ void produce(int* data) {
  data[threadIdx.x] = threadIdx.x;  // BUG
}
CASE(copy_in_another_stream, "race/streams", "") {
  const Buffer data(32);
  const Stream stream;
  int result[32];
  produce<<<1, 32, 0, stream>>>(data);
  while (!bug && cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  cudaMemcpy(result, data, sizeof result, cudaMemcpyDeviceToHost);
}
}  // namespace copy_in_another_stream

namespace fills_of_two_buffers {
CASE(fills_of_two_buffers, "race/streams", "") {
  const Buffer one(32);    // BUG
  const Buffer other(32);  // BUG
  const Stream first, second;
  for (int* data : {+one, +other}) {
    cudaMemsetAsync(data, 1, 128, first);
    cudaMemsetAsync(data, 2, 128, bug ? second : first);
  }
}
}  // namespace fills_of_two_buffers

namespace default_stream {
__global__ void bump(int* data) {
  data[threadIdx.x] += 1;  // BUG
}
CASE(default_stream, "race/streams", "") {
  const Buffer data(32);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  bump<<<1, 32, 0, streams[0]>>>(data);
  if (!bug) bump<<<1, 32>>>(data);
  bump<<<1, 32, 0, streams[1]>>>(data);
}
}  // namespace default_stream

namespace graph_branches {
__global__ void bump(int* data) {
  data[threadIdx.x] += 1;  // BUG
}
CASE(graph_branches, "race/streams", "") {
  const Buffer data(64);
  const Stream trunk, branch;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal);
  bump<<<1, 64, 0, trunk>>>(data);
  branch.waitFor(trunk);
  bump<<<1, 32, 0, trunk>>>(data);
  bump<<<1, 32, 0, branch>>>(data + (bug ? 31 : 32));
  trunk.waitFor(branch);
  bump<<<1, 64, 0, trunk>>>(data);
  cudaStreamEndCapture(trunk, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, trunk);
}
}  // namespace graph_branches

namespace conditional_node {
__global__ void decide(cudaGraphConditionalHandle handle) {
  cudaGraphSetConditional(handle, 0);  // BUG
}
CASE(conditional_node, "race/streams", "") {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaGraphConditionalHandle handle;
  cudaGraphConditionalHandleCreate(&handle, graph, 1, cudaGraphCondAssignDefault);
  void* arguments[] = {&handle};
  cudaGraphNodeParams kernel = {cudaGraphNodeTypeKernel};
  kernel.kernel.func = reinterpret_cast<void*>(decide);
  kernel.kernel.gridDim = kernel.kernel.blockDim = dim3(1);
  kernel.kernel.kernelParams = arguments;
  cudaGraphNodeParams branch = {cudaGraphNodeTypeConditional};
  branch.conditional = {handle, bug ? cudaGraphCondTypeIf : cudaGraphCondTypeWhile, 1};
  cudaGraphNode_t first, second, inner;
  cudaGraphAddNode(&first, graph, nullptr, nullptr, 0, &kernel);
  cudaGraphAddNode(&second, graph, &first, nullptr, bug ? 0 : 1, &branch);
  cudaGraphAddNode(&inner, branch.conditional.phGraph_out[0], nullptr, nullptr, 0, &kernel);
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, nullptr);
}
}  // namespace conditional_node

// So many reads of what a launch does not write are kept as bits. The host learns unseen that they
// are over, and the race is with the first launch's alone.
namespace long_reader {
constexpr int kCount = 1 << 14;
__global__ void sumEven(const int* data, int count, int* sums, volatile int* done) {
  int sum = 0;
#pragma unroll 1
  for (int i = 2 * threadIdx.x; i < count; i += 64) sum += data[i];  // BUG
  sums[threadIdx.x] = sum;
  if (threadIdx.x == 0) *done = count;
}
__global__ void set(int* element) {
  *element = 1;  // BUG
}
CASE(long_reader, "race/streams", "") {
  const Buffer data(kCount), sums(32);
  const Stream reader, writer;
  int* done;
  cudaMallocHost(&done, sizeof(int));
  *done = 0;
  for (const int count : {kCount, kCount / 2})
    sumEven<<<1, 32, 0, reader>>>(data, count, sums, done);
  while (*static_cast<volatile int*>(done) != kCount / 2) {
  }
  set<<<1, 1, 0, writer>>>(data + kCount - (bug ? 2 : 1));
  cudaDeviceSynchronize();
  cudaFreeHost(done);
}
}  // namespace long_reader

namespace late_write_through_alias {
constexpr int kCount = 1 << 13;
__global__ void sum(const int* in, int* out) {
  int sum = 1;
#pragma unroll 1
  for (int i = threadIdx.x; i < kCount && blockIdx.x == 0; i += 32) sum += in[i];  // BUG
  if (blockIdx.x == 1 || sum != 1) out[threadIdx.x] = sum;                         // BUG
}
CASE(late_write_through_alias, "race/data", "") {
  const Buffer data(kCount + 32);
  sum<<<2, 32>>>(data, data + kCount - (bug ? 1 : 0));
}
}  // namespace late_write_through_alias

namespace bytes_of_one_word {
__global__ void exchange(int* out, int distance) {
  __shared__ char bytes[64];
  bytes[threadIdx.x] = 1;
  __syncthreads();
  bytes[threadIdx.x + distance * (threadIdx.x == 31)] += 1;  // BUG
  __syncthreads();
  out[threadIdx.x] = bytes[63 - threadIdx.x];
}
CASE(bytes_of_one_word, "race/data", "") { exchange<<<1, 64>>>(Buffer(64), bug); }
}  // namespace bytes_of_one_word

namespace flag_between_kernels {
__global__ void send(int* message, int* ready, bool bug) {
  *message = 5;  // BUG
  if (!bug) __threadfence();
  atomicExch(ready, 1);
}
__global__ void receive(int* message, int* ready) {
  while (atomicAdd(ready, 0) == 0) {
  }
  __threadfence();
  *message += 1;  // BUG
}
CASE(flag_between_kernels, "race/streams", "") {
  const Buffer message(1), ready(1);
  const Stream first, second;
  receive<<<1, 1, 0, first>>>(message, ready);
  send<<<1, 1, 0, second>>>(message, ready, bug);
}
}  // namespace flag_between_kernels

namespace masks_that_differ {
__global__ void vote(int* out, unsigned upper) {
  out[threadIdx.x] = __ballot_sync(threadIdx.x < 16 ? 0xffffU : upper, threadIdx.x % 2);  // BUG
}
CASE(masks_that_differ, "sync/mask", "") { vote<<<1, 32>>>(Buffer(32), bug ? ~0U : 0xffff0000U); }
}  // namespace masks_that_differ

namespace shuffle_from_absent_lane {
__global__ void reduce(int* out, bool bug) {
  int sum = threadIdx.x;
  for (int offset = 16; offset > 0; offset /= 2) {
    const int other = __shfl_down_sync(0xfffffU, sum, offset);  // BUG
    if (bug || threadIdx.x + offset < blockDim.x) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;  // BUG
}
CASE(shuffle_from_absent_lane, "sync/absent-lane", "") { reduce<<<1, 20>>>(Buffer(1), bug); }
}  // namespace shuffle_from_absent_lane

namespace shuffle_against_barrier {
__global__ void broadcast(int* out, unsigned mask) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(mask, threadIdx.x, 0);  // BUG
  __syncthreads();                                                             // BUG
  out[32 + threadIdx.x] = out[0];
}
CASE(shuffle_against_barrier, "sync/deadlock", "") {
  broadcast<<<1, 32>>>(Buffer(64), bug ? ~0U : 0xffffU);
}
}  // namespace shuffle_against_barrier

namespace lock_never_released {
__global__ void take(int* lock, bool bug) {
  while (atomicCAS(lock, 0, 1) != 0) {  // BUG
  }
  if (!bug) atomicExch(lock, 0);
}
CASE(lock_never_released, "sync/deadlock", "") { take<<<2, 1>>>(Buffer(1), bug); }
}  // namespace lock_never_released
