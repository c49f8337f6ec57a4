// cp.async.bulk in all directions with mbarrier transaction counts, multicast, bulk reductions,
// st.async, red.async and arrivals at another block's mbarrier.
// nvcc: -arch=sm_90 -std=c++17 -Xptxas -suppress-async-bulk-multicast-advisory-warning
#include <cooperative_groups.h>

#include <cuda/barrier>
#include <cuda/ptx>

#include "common.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;

constexpr int kWords = 64;
__device__ constexpr unsigned kBytes = kWords * sizeof(unsigned);

__device__ void wait_for(uint64_t* barrier, unsigned parity) {
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, barrier, parity)) {
  }
}

__device__ void arrive_expecting(uint64_t* barrier, unsigned bytes) {
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier,
                                 bytes);
}

// Tiles come in, are changed, and go out both as copies and as sums.
__global__ void round_trip(const unsigned* in, unsigned* copies, unsigned* sums) {
  __shared__ __align__(16) unsigned tile[kWords];
  __shared__ uint64_t full;
  unsigned t = threadIdx.x;
  if (t == 0) ptx::mbarrier_init(&full, 1);
  ptx::fence_proxy_async();
  __syncthreads();
  for (unsigned round = 0; round < 3; ++round) {
    unsigned first = (blockIdx.x * 3 + round) * kWords;
    if (t == 0) {
      arrive_expecting(&full, kBytes);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + first, kBytes, &full);
    }
    wait_for(&full, round % 2);
    tile[t] = tile[t] * 3 + t;
    ptx::fence_proxy_async();
    __syncthreads();
    if (t == 0) {
      ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, copies + first, tile, kBytes);
      ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add, sums, tile,
                                kBytes);
      ptx::cp_async_bulk_commit_group();
      ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
    }
    __syncthreads();
  }
}

// On sm_90 the library turns this into a bulk copy.
__global__ void library_copy(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned tile[kWords];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  cuda::memcpy_async(cg::this_thread_block(), tile, in, cuda::aligned_size_t<16>(kBytes), barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = tile[kWords - 1 - threadIdx.x];
}

__global__ void __cluster_dims__(4) between_blocks(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned common[kWords], own[kWords], copied[kWords], stored[kWords];
  __shared__ unsigned total;
  __shared__ uint64_t full;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned t = threadIdx.x, rank = cluster.block_rank();
  auto next = [&](auto* address) { return cluster.map_shared_rank(address, (rank + 1) % 4); };
  own[t] = 1000 * rank + t;
  if (t == 0) {
    total = 0;
    ptx::mbarrier_init(&full, 2);
    arrive_expecting(&full, 5 * kBytes);
  }
  ptx::fence_proxy_async();
  cluster.sync();
  if (t == 0 && rank == 2) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1], %2, [%3], 15;" ::"l"(__cvta_generic_to_shared(common)),
        "l"(in), "r"(kBytes), "l"(__cvta_generic_to_shared(&full))
        : "memory");
  }
  if (t == 1) {
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, next(copied), own, kBytes,
                       next(&full));
  }
  if (t == 2)
    ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster, next(&full));
  ptx::st_async(next(stored + kWords - 1 - t), rank * t, next(&full));
  for (unsigned term : {t, rank}) {
    ptx::red_async(ptx::op_add, next(&total), term, next(&full));
  }
  wait_for(&full, 0);
  out[rank * kWords + t] = common[t] + 3 * copied[t] + 5 * stored[t] + 7 * total;
  cluster.sync();
}

int main() {
  Buffer<unsigned> in(randoms(12 * kWords, 21, 1000)), copies(12 * kWords), sums(kWords);
  round_trip<<<4, kWords>>>(in, copies, sums);
  report("copies", copies);
  report("sums", sums);
  Buffer<unsigned> reversed(kWords), mixed(4 * kWords);
  library_copy<<<1, kWords>>>(in, reversed);
  report("memcpy_async", reversed);
  between_blocks<<<4, kWords>>>(in, mixed);
  report("between blocks", mixed);
}
