// Pins which cluster and cooperative launches are refused, and occupancy where shared memory bounds
// it.
// nvcc: -arch=sm_90 -lcuda
#include "report.h"

__global__ void count(int* n) { atomicAdd(n, 1); }
__global__ void __cluster_dims__(2) paired(int* n) { atomicAdd(n, 1); }

static cudaError_t inClusters(void (*kernel)(int*), dim3 grid, dim3 cluster, int* n) {
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
  cudaLaunchConfig_t config = {grid, 1, 0, nullptr, &attribute, 1};
  return cudaLaunchKernelEx(&config, kernel, n);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int *n, blocks = 0, multiprocessors = 0;
  size_t bytes = 0;
  MUST(cudaMalloc(&n, 4));
  MUST(cudaMemset(n, 0, 4));
  MUST(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));

  std::puts("# clusters");
  SHOW(inClusters(count, 8, 4, n));
  SHOW(inClusters(count, 6, 4, n));
  SHOW(inClusters(count, 8, 0, n));
  SHOW(inClusters(count, 8, dim3(0, 0, 0), n));
  SHOW(inClusters(count, 16, 16, n));
  SHOW(cudaFuncSetAttribute(count, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  SHOW(inClusters(count, 16, 16, n));
  SHOW(inClusters(count, 32, 32, n));
  LAUNCH(paired<<<4, 1>>>(n));
  LAUNCH(paired<<<3, 1>>>(n));
  SHOW(inClusters(paired, 4, 2, n));
  SHOW(inClusters(paired, 4, 4, n));
  SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 4));
  cudaFuncAttributes a;
  QUERY(a.requiredClusterWidth, cudaFuncGetAttributes(&a, paired));
  VALUE(a.clusterDimMustBeSet);
  VALUE(a.binaryVersion);
  VALUE(peek(n));

  std::puts("# attributes that are hints, events or unknown");
  cudaLaunchAttribute attribute = {};
  cudaLaunchConfig_t config = {1, 1, 0, nullptr, &attribute, 1};
  SHOW(cudaLaunchKernelEx(&config, count, n));
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  SHOW(cudaLaunchKernelEx(&config, count, n));
  attribute.id = cudaLaunchAttributeID(99);
  SHOW(cudaLaunchKernelEx(&config, count, n));

  std::puts("# cooperative");
  void* args[] = {&n};
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 256, 0));
  SHOW(cudaLaunchCooperativeKernel((void*)count, blocks * multiprocessors, 256, args));
  SHOW(cudaLaunchCooperativeKernel((void*)count, blocks * multiprocessors + 1, 256, args));
  SHOW(cudaDeviceSynchronize());

  std::puts("# occupancy");
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 1, 0));
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 200, 0));
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 64, 20000));
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 64, 65536));
  QUERY(bytes, cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, count, 2, 64));
  MUST(cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 64, 65536));
  QUERY(blocks, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, count, 64, 210000));
  int grid = 0, block = 0;
  CUfunction function;
  MUST(cudaGetFuncBySymbol(&function, (void*)count));
  QUERY(block, cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 0));
  VALUE(grid / multiprocessors);
  QUERY(block, cuOccupancyMaxPotentialBlockSize(&grid, &block, function, nullptr, 0, 300));
}
