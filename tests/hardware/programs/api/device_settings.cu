// Pins device flags, limits, cache preferences, the flags of pinned memory, and more edges of
// copies.
// nvcc: -lcuda
#include "report.h"

__managed__ int managedValue = 7;
__global__ void useHeap(int* out) {
  void* block = malloc(16);
  *out = block != nullptr;
  free(block);
}
__global__ void increment(int* p) { ++*p; }

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  unsigned flags = 0;
  size_t value = 0;
  int n = 0, *device, *pinned, *managed, host[64] = {};

  std::puts("# flags");
  QUERY(flags, cudaGetDeviceFlags(&flags));
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaSetDeviceFlags(0x1000));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  MUST(cudaMalloc(&device, 256));
  QUERY(flags, cudaGetDeviceFlags(&flags));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
  QUERY(flags, cudaGetDeviceFlags(&flags));
  SHOW(cudaDeviceGetAttribute(&n, cudaDeviceAttr(0), 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 99));
  QUERY(n, cudaDeviceCanAccessPeer(&n, 0, 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  char bus[32];
  MUST(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  QUERY(n, cudaDeviceGetByPCIBusId(&n, bus));

  std::puts("# limits");
  SHOW(cudaDeviceGetLimit(&value, cudaLimit(99)));
  SHOW(cudaDeviceGetLimit(&value, cudaLimitDevRuntimeSyncDepth));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1500));
  QUERY(value, cudaDeviceGetLimit(&value, cudaLimitStackSize));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
  QUERY(value, cudaDeviceGetLimit(&value, cudaLimitDevRuntimePendingLaunchCount));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  useHeap<<<1, 1>>>(device);
  VALUE(peek(device));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  QUERY(value, cudaDeviceGetLimit(&value, cudaLimitMallocHeapSize));
  cudaFuncCache cache;
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  QUERY(cache, cudaDeviceGetCacheConfig(&cache));

  std::puts("# pinned and managed memory in copies");
  MUST(cudaMallocHost(&pinned, 256));
  MUST(cudaMallocManaged(&managed, 256));
  QUERY(flags, cudaHostGetFlags(&flags, pinned));
  SHOW(cudaMemcpy(pinned, device, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(pinned, host, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, managed, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(managed, device, 16, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(pinned + 60, device, 32, cudaMemcpyDeviceToHost));
  SHOW(cudaHostRegister(pinned, 64, 0));
  SHOW(cudaHostRegister(device, 64, 0));
  SHOW(cudaHostRegister(host, 128, 0));
  SHOW(cudaMemcpy(device, host, 256, cudaMemcpyHostToDevice));
  SHOW(cudaHostRegister(host + 32, 128, 0));
  SHOW(cudaMemPrefetchAsync(managed, 0, {cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachHost));
  SHOW(cudaFreeAsync(managed, 0));

  std::puts("# a single row");
  int plain[64] = {};
  SHOW(cudaMemcpy2D(device, 4, plain, 4, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 0, plain, 0, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 4, 0, 16, 1));
  SHOW(cuMemsetD32(CUdeviceptr(device) + 2, 0, 1));
  cudaMemcpy3DParms box = {};
  box.srcPtr = make_cudaPitchedPtr(plain, 16, 16, 0);
  box.dstPtr = make_cudaPitchedPtr(device, 16, 16, 0);
  box.extent = make_cudaExtent(16, 2, 1);
  box.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&box));

  std::puts("# a batch of copies");
  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  plain[0] = 31, plain[1] = 32;
  void* targets[] = {device, device + 8};
  const void* sources[] = {plain, plain + 1};
  size_t sizes[] = {4, 4}, first = 0;
  cudaMemcpyAttributes order = {};
  SHOW(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, stream));
  order.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  SHOW(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, nullptr));
  SHOW(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &order, &first, 1, stream));
  VALUE(peek(device) * 100 + peek(device + 8));

  std::puts("# a managed variable as a symbol");
  n = 20;
  SHOW(cudaMemcpyToSymbol(managedValue, &n, 4));
  increment<<<1, 1>>>(&managedValue);
  QUERY(managedValue, cudaDeviceSynchronize());
  SHOW(cudaFree(&managedValue));
  SHOW(cudaDeviceReset());
  QUERY(flags, cudaGetDeviceFlags(&flags));
}
