// Pins memory and event handles between a parent and the child that it forks before using CUDA.
#include <sys/wait.h>
#include <unistd.h>

#include "report.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

struct Handles {
  cudaIpcMemHandle_t memory, inside;
  cudaIpcEventHandle_t event;
};

static int child(int from) {
  Handles handles;
  if (read(from, &handles, sizeof handles) != sizeof handles) return 1;
  std::puts("# the child");
  int *d, *again;
  cudaEvent_t event;
  SHOW(cudaIpcOpenMemHandle((void**)&d, handles.memory, 2));
  QUERY(peek(d), cudaIpcOpenMemHandle((void**)&d, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  QUERY(again - d,
        cudaIpcOpenMemHandle((void**)&again, handles.inside, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcCloseMemHandle(d));
  cudaPointerAttributes attributes;
  QUERY(attributes.type, cudaPointerGetAttributes(&attributes, d));
  SHOW(cudaIpcOpenEventHandle(&event, handles.event));
  SHOW(cudaStreamWaitEvent(nullptr, event));
  append<<<1, 1>>>(d, 2);
  SHOW(cudaEventRecord(event));
  SHOW(cudaEventSynchronize(event));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaIpcCloseMemHandle(d));
  SHOW(cudaIpcCloseMemHandle(d));
  return 0;
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int ends[2], status;
  if (pipe(ends) != 0) return 1;
  if (fork() == 0) {
    close(ends[1]);
    return child(ends[0]);
  }
  Handles handles, other;
  int *d, *pinned, *managed, *pooled;
  void* opened;
  cudaEvent_t event, plain;
  MUST(cudaMalloc(&d, 400));
  MUST(cudaMemset(d, 0, 400));
  MUST(cudaMallocHost(&pinned, 4));
  MUST(cudaMallocManaged(&managed, 4));
  MUST(cudaMallocAsync(&pooled, 4, nullptr));
  MUST(cudaEventCreate(&plain));
  MUST(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  append<<<1, 1>>>(d, 1);
  MUST(cudaDeviceSynchronize());

  std::puts("# the parent");
  SHOW(cudaIpcGetMemHandle(&handles.memory, d));
  SHOW(cudaIpcGetMemHandle(&handles.inside, d + 8));
  SHOW(cudaIpcGetEventHandle(&handles.event, event));
  SHOW(cudaIpcGetMemHandle(&other.memory, nullptr));
  SHOW(cudaIpcGetMemHandle(&other.memory, pinned));
  SHOW(cudaIpcGetMemHandle(&other.memory, managed));
  SHOW(cudaIpcGetMemHandle(&other.memory, pooled));
  SHOW(cudaIpcGetEventHandle(&other.event, plain));
  SHOW(cudaIpcOpenMemHandle(&opened, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenEventHandle(&plain, handles.event));
  SHOW(cudaIpcOpenMemHandle(&opened, cudaIpcMemHandle_t{}, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcCloseMemHandle(pinned));
  MUST(cudaEventRecord(event));
  if (write(ends[1], &handles, sizeof handles) != sizeof handles) return 1;
  wait(&status);

  std::puts("# the parent again");
  VALUE(status);
  QUERY(peek(d), cudaEventSynchronize(event));
  SHOW(cudaFree(d));
}
