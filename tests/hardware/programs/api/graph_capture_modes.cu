// Pins the finer points of stream capture: modes and threads, its dependencies, capture into an
// existing graph, and events that cross its border.

#include <thread>

#include "report.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
static void CUDART_CB negate(void* p) { *(int*)p = -*(int*)p; }
static void CUDART_CB callback(cudaStream_t, cudaError_t, void*) {}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int *digits, *d, *extra;
  cudaStream_t origin, side, apart;
  cudaEvent_t event, outside;
  cudaGraph_t graph, captured;
  cudaGraphExec_t exec;
  cudaGraphNode_t root;
  cudaStreamCaptureStatus status;
  const cudaGraphNode_t* ends;
  size_t n = 0;
  MUST(cudaMallocHost(&digits, 4));
  MUST(cudaMalloc(&d, 4));
  MUST(cudaStreamCreate(&origin));
  MUST(cudaStreamCreate(&side));
  MUST(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  MUST(cudaEventCreate(&event));
  MUST(cudaEventCreate(&outside));
  MUST(cudaEventRecord(outside, side));
  append<<<1, 1>>>(d, 0);
  MUST(cudaDeviceSynchronize());

  std::puts("# into an existing graph, with the dependencies changed on the way");
  MUST(cudaGraphCreate(&graph, 0));
  cudaMemsetParams fill = {digits, 0, 3, 4, 1, 1};
  MUST(cudaGraphAddMemsetNode(&root, graph, nullptr, 0, &fill));
  SHOW(cudaStreamBeginCaptureToGraph(origin, graph, &root, nullptr, 1, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, origin>>>(digits, 1);
  SHOW(cudaStreamUpdateCaptureDependencies(origin, &root, nullptr, 1));
  QUERY(n, cudaStreamGetCaptureInfo(origin, &status, nullptr, &captured, &ends, nullptr, &n));
  VALUE(captured == graph);
  SHOW(cudaLaunchHostFunc(origin, negate, digits));
  SHOW(cudaEventRecordWithFlags(event, origin, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(origin, outside, cudaEventWaitExternal));
  SHOW(cudaGraphDestroy(graph));
  QUERY(captured == graph, cudaStreamEndCapture(origin, &captured));
  QUERY(n, cudaGraphGetNodes(graph, nullptr, &n));
  QUERY(n, cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &n));
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphLaunch(exec, origin));
  QUERY(*digits, cudaEventSynchronize(event));
  MUST(cudaDeviceSynchronize());

  std::puts("# outside a capture");
  SHOW(cudaStreamUpdateCaptureDependencies(origin, &root, nullptr, 1));
  SHOW(cudaEventRecordWithFlags(event, origin, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(origin, outside, cudaEventWaitExternal));

  auto during = [&](const char* what, cudaStreamCaptureMode mode, auto action) {
    std::printf("# mode %d: %s\n", mode, what);
    MUST(cudaStreamBeginCapture(origin, mode));
    append<<<1, 1, 0, origin>>>(d, 9);
    action();
    SHOW(cudaStreamEndCapture(origin, &graph));
  };
  auto elsewhere = [](auto action) { std::thread(action).join(); };
  auto allocate = [&] { SHOW(cudaMalloc(&extra, 4)); };
  const auto global = cudaStreamCaptureModeGlobal, local = cudaStreamCaptureModeThreadLocal,
             relaxed = cudaStreamCaptureModeRelaxed;
  for (const auto mode : {global, local, relaxed}) {
    during("allocation", mode, allocate);
    during("allocation by another thread", mode, [&] { elsewhere(allocate); });
    during("sync of another stream", mode, [&] { SHOW(cudaStreamSynchronize(apart)); });
    during("device sync", mode, [&] { SHOW(cudaDeviceSynchronize()); });
  }
  during("a relaxed thread", global, [&] {
    cudaStreamCaptureMode mode = relaxed;
    QUERY(mode, cudaThreadExchangeStreamCaptureMode(&mode));
    allocate();
    QUERY(mode, cudaThreadExchangeStreamCaptureMode(&mode));
  });
  MUST(cudaMalloc(&extra, 4));
  during("free", global, [&] { SHOW(cudaFree(extra)); });
  during("pinned allocation", global, [&] { SHOW(cudaMallocHost(&extra, 4)); });
  during("query of another stream", global, [&] { SHOW(cudaStreamQuery(apart)); });
  during("sync of another event", global, [&] { SHOW(cudaEventSynchronize(outside)); });
  during("query of another event", global, [&] { SHOW(cudaEventQuery(outside)); });
  during("launch in another stream", global, [&] { LAUNCH(append<<<1, 1, 0, apart>>>(d, 9)); });
  during("bad launch", global, [&] { LAUNCH(append<<<1, 2048, 0, origin>>>(d, 9)); });
  during("synchronous copy", global, [&] { SHOW(cudaMemcpy(d, digits, 4, cudaMemcpyDefault)); });
  during("status of the legacy stream", global, [&] { SHOW(cudaStreamIsCapturing(0, &status)); });
  during("callback", global, [&] { SHOW(cudaStreamAddCallback(origin, callback, nullptr, 0)); });
  during("graph launch", global, [&] { SHOW(cudaGraphLaunch(exec, origin)); });
  during("wait for other work", global, [&] { SHOW(cudaStreamWaitEvent(origin, outside)); });
  during("free of other memory", global, [&] { SHOW(cudaFreeAsync(d, origin)); });
  during("fork without work", global, [&] {
    MUST(cudaEventRecord(event, origin));
    MUST(cudaStreamWaitEvent(side, event));
  });
  std::puts("# an event of a capture that has ended");
  SHOW(cudaEventQuery(event));
  SHOW(cudaStreamWaitEvent(side, event));
  during("end in a joined stream", global, [&] {
    MUST(cudaEventRecord(event, origin));
    MUST(cudaStreamWaitEvent(side, event));
    SHOW(cudaStreamEndCapture(side, &graph));
  });
  during("wait for another capture", relaxed, [&] {
    MUST(cudaStreamBeginCapture(apart, relaxed));
    MUST(cudaEventRecord(event, apart));
    SHOW(cudaStreamWaitEvent(origin, event));
    SHOW(cudaStreamEndCapture(apart, &graph));
  });
  during("end in another thread", global,
         [&] { elsewhere([&] { SHOW(cudaStreamEndCapture(origin, &graph)); }); });
}
