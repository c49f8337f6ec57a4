// Pins when device printf appears, what host functions may call, waits on memory, pageable copies
// behind a held stream, and the per-thread default stream.
// nvcc: --default-stream per-thread -lcuda
#include <thread>

#include "report.h"

__global__ void say(int n) { printf("kernel %d\n", n); }
__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

static void CUDART_CB callBack(void* device) {
  int n = 0;
  std::printf("in a host function:\n");
  SHOW(cudaGetDevice(&n));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemsetAsync(device, 0, 4));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int *device, *pinned;
  cudaStream_t blocking, apart;
  cudaEvent_t event;
  MUST(cudaMalloc(&device, 64));
  MUST(cudaMallocHost(&pinned, 64));
  MUST(cudaStreamCreate(&blocking));
  MUST(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  MUST(cudaEventCreate(&event));
  volatile int* flag = pinned;
  int* digits = pinned + 1;
  append<<<1, 1>>>(digits, 0);
  say<<<1, 1>>>(0);
  MUST(cudaDeviceSynchronize());

  std::puts("# what writes out device printf");
  say<<<1, 1>>>(1);
  std::puts("launched");
  SHOW(cudaStreamSynchronize(0));
  say<<<1, 1>>>(2);
  MUST(cudaEventRecord(event));
  SHOW(cudaEventSynchronize(event));
  say<<<1, 1>>>(3);
  VALUE(peek(device) * 0);
  MUST(cudaDeviceSynchronize());
  say<<<1, 1>>>(4);
  while (cudaStreamQuery(0) == cudaErrorNotReady) continue;
  std::puts("queried");
  MUST(cudaDeviceSynchronize());

  std::puts("# host functions");
  MUST(cudaLaunchHostFunc(apart, callBack, device));
  MUST(cudaStreamSynchronize(apart));

  std::puts("# a stream that waits on memory, with a pageable copy behind it");
  *flag = *digits = 0;
  int pageable = 11;
  SHOW(cuStreamWaitValue32(apart, CUdeviceptr(flag), 5, CU_STREAM_WAIT_VALUE_GEQ));
  SHOW(cudaMemcpyAsync(device, &pageable, 4, cudaMemcpyHostToDevice, apart));
  pageable = 12;
  SHOW(cuStreamWriteValue32(apart, CUdeviceptr(digits), 9, 0));
  *flag = 4;
  SHOW(cudaStreamQuery(apart));
  *flag = 6;
  QUERY(*digits, cudaStreamSynchronize(apart));
  VALUE(peek(device));
  CUstreamBatchMemOpParams batch[2] = {};
  batch[0].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, CUdeviceptr(device), {3}};
  batch[1].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, CUdeviceptr(device), {3}};
  SHOW(cuStreamBatchMemOp(apart, 2, batch, 0));
  QUERY(peek(device), cudaStreamSynchronize(apart));

  std::puts("# stream 0 is the thread's own, and waits for the legacy stream alone");
  *flag = *digits = 0;
  MUST(cuStreamWaitValue32(blocking, CUdeviceptr(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
  append<<<1, 1>>>(digits, 1);
  QUERY(*digits, cudaStreamSynchronize(0));
  MUST(cuStreamWaitValue32(0, CUdeviceptr(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
  std::thread([&] {
    append<<<1, 1>>>(digits, 2);
    QUERY(*digits, cudaStreamSynchronize(0));
  }).join();
  SHOW(cudaStreamQuery(cudaStreamPerThread));
  *flag = 1;
  MUST(cudaDeviceSynchronize());
  *flag = 0;
  MUST(cuStreamWaitValue32(CU_STREAM_LEGACY, CUdeviceptr(flag), 1, CU_STREAM_WAIT_VALUE_EQ));
  SHOW(cudaStreamQuery(blocking));
  append<<<1, 1>>>(digits, 3);
  SHOW(cudaStreamQuery(0));
  *flag = 1;
  QUERY(*digits, cudaStreamSynchronize(0));
}
