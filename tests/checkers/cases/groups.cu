// Cooperative groups, clusters, mbarriers, asynchronous copies and matrices.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>

#include "tests/checkers/cases/case.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

namespace grid_barrier {
__global__ void rotate(int* a, int* b, bool bug) {
  const cg::grid_group grid = cg::this_grid();
  const unsigned i = grid.thread_rank();
  for (int round = 0; round < 3; ++round) {
    b[i] = a[(i + 70) % grid.size()] + 1;  // BUG
    grid.sync();
    a[i] = b[(i + 70) % grid.size()] + 1;  // BUG
    bug ? cg::this_thread_block().sync() : grid.sync();
  }
}
CASE(grid_barrier, "race/data", "") {
  const Buffer first(6 * 64), second(6 * 64);
  int *a = first, *b = second;
  void* arguments[] = {&a, &b, &bug};
  cudaLaunchCooperativeKernel(rotate, 6, 64, arguments);
}
}  // namespace grid_barrier

namespace tiles {
__global__ void exchange(int* out, int distance) {
  __shared__ int slots[128];
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  slots[threadIdx.x] = cg::reduce(tile, static_cast<int>(threadIdx.x), cg::plus<int>());  // BUG
  tile.sync();
  out[threadIdx.x] = slots[threadIdx.x ^ distance];  // BUG
}
CASE(tiles, "race/data", "") { exchange<<<1, 128>>>(Buffer(128), bug ? 64 : 32); }
}  // namespace tiles

namespace cluster_barrier {
__global__ void __cluster_dims__(2) exchange(int* out, bool bug) {
  __shared__ int slots[32];
  const cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  slots[threadIdx.x] = blockIdx.x + 1;  // BUG
  bug ? __syncthreads() : cluster.sync();
  const int* theirs = cluster.map_shared_rank(slots, cluster.block_rank() ^ 1);
  out[blockIdx.x * 32 + threadIdx.x] = theirs[threadIdx.x];  // BUG
  cluster.sync();
}
CASE(cluster_barrier, "race/data", "") { exchange<<<4, 32>>>(Buffer(128), bug); }
}  // namespace cluster_barrier

namespace cluster_member_exits {
__global__ void __cluster_dims__(2) exchange(int* out, bool bug) {
  __shared__ int slots[32];
  const cg::cluster_group cluster = cg::this_cluster();
  slots[threadIdx.x] = blockIdx.x;
  cluster.sync();
  const int* theirs = cluster.map_shared_rank(slots, cluster.block_rank() ^ 1);
  out[blockIdx.x * 32 + threadIdx.x] = theirs[threadIdx.x];  // BUG
  if (!bug) cluster.sync();
}
CASE(cluster_member_exits, "memory/exited-block", "") { exchange<<<2, 32>>>(Buffer(64), bug); }
}  // namespace cluster_member_exits

namespace split_barrier {
__global__ void exchange(int* out, bool bug) {
  __shared__ Barrier barrier;
  __shared__ int slots[64];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int round = 0; round < 3; ++round) {
    if (!bug) slots[threadIdx.x] = round;
    Barrier::arrival_token token = barrier.arrive();
    if (bug) slots[threadIdx.x] = round;  // BUG
    barrier.wait(std::move(token));
    out[threadIdx.x] += slots[63 - threadIdx.x];  // BUG
    barrier.arrive_and_wait();
  }
}
CASE(split_barrier, "race/data", "") { exchange<<<1, 64>>>(Buffer(64), bug); }
}  // namespace split_barrier

namespace copy_groups {
template <int kLeftPending>
__global__ void sum(const int* in, int* out) {
  __shared__ int stages[2][64];
  const int t = threadIdx.x;
  for (int round = 0; round < 5; ++round) {
    __pipeline_memcpy_async(&stages[round % 2][t], &in[64 * round + t], sizeof(int));  // BUG
    __pipeline_commit();
    if (round == 0) continue;
    __pipeline_wait_prior(kLeftPending);
    __syncthreads();
    out[t] += stages[1 - round % 2][63 - t];  // BUG
    __syncthreads();
  }
  __pipeline_wait_prior(0);
}
CASE(copy_groups, "race/asynchronous", "") {
  (bug ? sum<2> : sum<1>)<<<1, 64>>>(Buffer(5 * 64), Buffer(64));
}
}  // namespace copy_groups

namespace own_copy {
__global__ void sum(const int* in, int* out, bool bug) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(int));  // BUG
  __pipeline_commit();
  if (!bug) __pipeline_wait_prior(0);
  if (tile[threadIdx.x] == 0) out[threadIdx.x] = 1;  // BUG
}
CASE(own_copy, "race/asynchronous", "") { sum<<<1, 32>>>(Buffer(32), Buffer(32), bug); }
}  // namespace own_copy

namespace copy_of_undefined {
__global__ void count(const int* in, int* out) {
  __shared__ int tile[64];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in, sizeof tile);
  cg::wait(block);
  if (tile[63 - threadIdx.x] > 0) atomicAdd(out, 1);  // BUG
}
CASE(copy_of_undefined, "init/branch", "") {
  count<<<1, 64>>>(Buffer(64, bug ? Start::Undefined : Start::Zeros), Buffer(1));
}
}  // namespace copy_of_undefined

namespace copies_at_mbarrier {
template <size_t kAlignment>
__global__ void sum(const int* in, int* out, bool bug) {
  __shared__ Barrier barrier;
  __shared__ alignas(16) int tile[64];
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  block.sync();
  for (int round = 0; round < 3; ++round) {
    const cuda::aligned_size_t<kAlignment> bytes(sizeof tile);
    cuda::memcpy_async(block, tile, in + 64 * round, bytes, barrier);  // BUG
    bug ? block.sync() : barrier.arrive_and_wait();
    out[threadIdx.x] += tile[63 - threadIdx.x];  // BUG
    barrier.arrive_and_wait();
  }
}
// The larger alignment makes it a bulk copy.
CASE(copies_at_mbarrier, "race/asynchronous", "") {
  for (const auto kernel : {sum<4>, sum<16>}) kernel<<<1, 64>>>(Buffer(3 * 64), Buffer(64), bug);
}
}  // namespace copies_at_mbarrier

namespace matrix_of_split_warp {
__device__ __forceinline__ unsigned loadMatrix(const void* row) {
  unsigned fragment;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];"
               : "=r"(fragment)
               : "l"(row)
               : "memory");
  return fragment;
}
__global__ void load(unsigned* out, volatile int* go, int stride) {
  __shared__ alignas(16) unsigned tile[32];
  __shared__ unsigned beyond[32];
  tile[threadIdx.x] = beyond[threadIdx.x] = threadIdx.x;
  // The scheduler parts the lanes that poll from those that wait for them.
  for (int turn = 0; threadIdx.x % 2 == 1 && turn < 500 && *go == 0; ++turn) {
  }
  const unsigned fragment = loadMatrix(&tile[threadIdx.x % 8 * stride]);  // BUG
  out[threadIdx.x] = fragment + beyond[31 - threadIdx.x];
}
CASE(matrix_of_split_warp, "memory/out-of-bounds", "") {
  load<<<1, 32>>>(Buffer<unsigned>(32), Buffer(1), bug ? 8 : 4);
}
}  // namespace matrix_of_split_warp
