// The registers that describe shared memory, and clusters in a launch that has none.
// nvcc: -arch=sm_90 -std=c++17
#include "common.h"

#define READ(name) asm volatile("mov.u32 %0, %%" #name ";" : "=r"(*out++))

template <int kStaticBytes>
__global__ void shared_sizes(unsigned* out) {
  if constexpr (kStaticBytes != 0) {
    __shared__ volatile char bytes[kStaticBytes];
    bytes[threadIdx.x] = 0;
  }
  READ(dynamic_smem_size);
  READ(total_smem_size);
  READ(aggr_smem_size);
}

__global__ void reserved_region(unsigned* out) {
  READ(reserved_smem_offset_begin);
  READ(reserved_smem_offset_end);
  READ(reserved_smem_offset_cap);
  READ(reserved_smem_offset_0);
  READ(reserved_smem_offset_1);
}

__global__ void no_cluster(unsigned* out) {
  if (blockIdx.x != 2 || blockIdx.y != 1) return;
  READ(clusterid.x);
  READ(clusterid.y);
  READ(nclusterid.x);
  READ(cluster_ctaid.x);
  READ(cluster_nctaid.y);
  READ(cluster_ctarank);
  READ(cluster_nctarank);
  READ(nwarpid);
  *out = __clusterDimIsSpecified();
}

int main() {
  Buffer<unsigned> sizes(3), offsets(5), cluster(9);
  for (int dynamic : {0, 4, 1000}) {
    shared_sizes<0><<<1, 1, dynamic>>>(sizes);
    report("dynamic, total, aggregate", sizes);
    shared_sizes<200><<<1, 1, dynamic>>>(sizes);
    report("with 200 static bytes", sizes);
  }
  reserved_region<<<1, 1>>>(offsets);
  report("reserved begin, end, cap, 0, 1", offsets);
  no_cluster<<<dim3(3, 2), 1>>>(cluster);
  report("without a cluster", cluster);
}
