// The CUDA runtime as kernels see it. The argument names a case; the status is 0 if it passes.

#include <cassert>
#include <cstdio>
#include <cstring>

namespace {

constexpr int kCells = 64;
__managed__ int cells[kCells];

/// Appends a decimal digit, so that the number spells the order in which kernels ran.
__global__ void append(int digit) { cells[0] = cells[0] * 10 + digit; }

__global__ void appendWithTail(int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(digit + 1);
  append<<<1, 1>>>(digit);
}

__global__ void order() {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(5);
  appendWithTail<<<1, 1, 0, cudaStreamTailLaunch>>>(6);
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  appendWithTail<<<1, 1, 0, first>>>(1);
  append<<<1, 1, 0, first>>>(3);
  cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event, 0);
  append<<<1, 1, 0, second>>>(4);
  cudaEventDestroy(event);
  cudaStreamDestroy(first);
  assert(cudaGetLastError() == cudaSuccess);
}

__global__ void countDown(int left) {
  ++cells[0];
  if (left > 1) countDown<<<1, 1, 0, cudaStreamTailLaunch>>>(left - 1);
}

__global__ void chain() { countDown<<<1, 1>>>(50000); }

struct Terms {
  char small;
  double large;
};

__global__ void add(short scale, Terms terms) {
  atomicAdd(cells, scale * terms.small + static_cast<int>(terms.large));
}

__global__ void fanOut() {
  add<<<dim3(1, 2), dim3(1, 1, 3), 0, cudaStreamFireAndForget>>>(2, {1, 1.0 * threadIdx.x});
}

__global__ void fan() { fanOut<<<8, 100>>>(); }

__global__ void wait() {
  append<<<1, 1>>>(7);
  while (atomicAdd(cells, 0) == 0) {
  }
  cells[0] += 10;
}

__global__ void sumAndFree(int* block) {
  for (int i = 0; i < 16; ++i) cells[0] += block[i];
  assert(cudaFree(block) == cudaSuccess);
}

__global__ void memory() {
  int* block = nullptr;
  assert(cudaMalloc(&block, size_t{1} << 40) == cudaErrorMemoryAllocation);
  assert(cudaMalloc(&block, 16 * sizeof(int)) == cudaSuccess);
  for (int i = 1; i < kCells; ++i) cells[i] = i;
  // As a 4 by 4 matrix: rows {1, 2, 3, 0}, {8, 9, 0, -1}, {16, 17, 0, -1} and {40, 41, 0, 0}.
  cudaMemsetAsync(block, 0, 16 * sizeof(int));
  cudaMemcpyAsync(block, cells + 1, 3 * sizeof(int), cudaMemcpyDeviceToDevice);
  cudaMemcpy2DAsync(block + 4, 16, cells + 8, 32, 8, 2, cudaMemcpyDeviceToDevice);
  cudaMemset2DAsync(block + 7, 16, 0xFF, 4, 1);
  cudaMemset3DAsync({block + 11, 16, 4, 1}, 0xFF, {4, 1, 1});
  cudaMemcpy3DParms box = {};
  box.srcPtr = {cells, 32, 8, 2};
  box.srcPos = {0, 1, 2};
  box.dstPtr = {block, 16, 4, 4};
  box.dstPos = {0, 3, 0};
  box.extent = {8, 1, 1};
  box.kind = cudaMemcpyDeviceToDevice;
  cudaMemcpy3DAsync(&box);
  sumAndFree<<<1, 1>>>(block);
}

__device__ bool same(const char* a, const char* b) {
  while (*a != '\0' && *a == *b) ++a, ++b;
  return *a == *b;
}

__global__ void misuse() {
  if (threadIdx.x == 1) append<<<1, 2000>>>(9);
  __syncthreads();
  const cudaError_t error = cudaPeekAtLastError();
  assert(error == (threadIdx.x == 1 ? cudaErrorInvalidConfiguration : cudaSuccess));
  assert(cudaGetLastError() == error && cudaGetLastError() == cudaSuccess);
  if (threadIdx.x != 1) return;
  assert(same(cudaGetErrorName(error), "cudaErrorInvalidConfiguration"));
  assert(same(cudaGetErrorString(error), "invalid configuration argument"));

  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaStreamDestroy(stream);
  append<<<1, 1, 0, stream>>>(9);
  assert(cudaGetLastError() == cudaErrorInvalidResourceHandle);
  __shared__ int shared;
  assert(cudaMemsetAsync(&shared, 0, 4) == cudaErrorInvalidValue);
  assert(cudaMemsetAsync(cells, 0, ~size_t{0}) == cudaErrorInvalidValue);
  assert(cudaFree(cells) == cudaErrorInvalidValue);
  append<<<1, 1>>>(1);
}

__global__ void errors() { misuse<<<1, 2>>>(); }

__global__ void __launch_bounds__(96) bounded() {}

__global__ void queries() {
  int device = -1, count = 0, blocks = 0;
  size_t heap = 0;
  cudaFuncAttributes attributes;
  cudaGetDevice(&device);
  cudaGetDeviceCount(&count);
  cudaDeviceGetAttribute(cells, cudaDevAttrWarpSize, device);
  cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
  cudaFuncGetAttributes(&attributes, bounded);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 96, 0);
  assert(cudaGetLastError() == cudaSuccess && device == 0 && count == 1 && heap == 8 << 20);
  assert(attributes.maxThreadsPerBlock == 96 && attributes.ptxVersion == 80 && blocks == 21);
}

__global__ void store(int* address) { *address = 1; }

__global__ void fault() {
  store<<<1, 1>>>(nullptr);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(9);
}

struct Case {
  const char* name;
  void (*kernel)();
  int result;
  cudaError_t status = cudaSuccess;
};

const Case kCases[] = {
    {"order", order, 1234567},
    {"chain", chain, 50000},
    {"fan", fan, 8 * 6 * (200 + 4950)},
    {"wait", wait, 17},
    {"memory", memory, 6 + 16 + 32 + 81},
    {"errors", errors, 1},
    {"queries", queries, 32},
    {"fault", fault, 0, cudaErrorIllegalAddress},
};

}  // namespace

int main(int argc, char** argv) {
  for (const Case& test : kCases) {
    if (argc != 2 || std::strcmp(argv[1], test.name) != 0) continue;
    cells[0] = 0;
    test.kernel<<<1, 1>>>();
    const cudaError_t status = cudaDeviceSynchronize();
    std::printf("%s, result %d\n", cudaGetErrorName(status), cells[0]);
    return status == test.status && cells[0] == test.result ? 0 : 1;
  }
  return 2;
}
