// Pins clones, edge queries, disabled nodes, event nodes, user objects, null handles, and the
// causes that a failed update gives.

#include <atomic>
#include <chrono>
#include <thread>

#include "report.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void subtract(int* digits, int amount) { *digits -= amount; }

static std::atomic<int> destroyed;
static void CUDART_CB destroy(void*) { ++destroyed; }
static int destroyedSoon() {
  for (int i = 0; i < 5000 && !destroyed; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return destroyed;
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int *digits, *d, digit = 1, pageable = 4;
  MUST(cudaMallocHost(&digits, 4));
  MUST(cudaMalloc(&d, 64));
  void* args[] = {&digits, &digit};
  cudaKernelNodeParams kernel = {(void*)append, dim3(1), dim3(1), 0, args, nullptr}, readBack;
  cudaMemsetParams fill = {d, 0, 3, 4, 1, 1};
  cudaGraph_t graph, copy;
  cudaGraphNode_t first, middle, last, found, nodes[4], to[4];
  cudaGraphExec_t exec;
  cudaGraphExecUpdateResultInfo info;
  size_t n = 0;
  unsigned enabled = 9;
  auto launch = [&] {
    *digits = 0;
    MUST(cudaGraphLaunch(exec, nullptr));
    MUST(cudaDeviceSynchronize());
    return *digits;
  };

  std::puts("# queries");
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
  MUST(cudaGraphAddEmptyNode(&middle, graph, &first, 1));
  digit = 2;
  MUST(cudaGraphAddKernelNode(&last, graph, &middle, 1, &kernel));
  n = 4, nodes[3] = first;
  QUERY(n, cudaGraphGetNodes(graph, nodes, &n));
  VALUE(nodes[0] == first && nodes[2] == last && nodes[3] == nullptr);
  n = 2;
  QUERY(n, cudaGraphGetNodes(graph, nodes, &n));
  n = 4;
  QUERY(n, cudaGraphGetEdges(graph, nodes, to, nullptr, &n));
  VALUE(nodes[0] == first && to[0] == middle && to[2] == nullptr);
  QUERY(readBack.func == (void*)append, cudaGraphKernelNodeGetParams(last, &readBack));
  nodes[0] = nodes[1] = first;
  SHOW(cudaGraphAddEmptyNode(&found, graph, nodes, 2));

  std::puts("# disabled nodes");
  MUST(cudaGraphInstantiate(&exec, graph));
  QUERY(launch(), cudaGraphNodeSetEnabled(exec, first, 0));
  QUERY(enabled, cudaGraphNodeGetEnabled(exec, first, &enabled));
  QUERY(launch(), cudaGraphExecUpdate(exec, graph, &info));
  QUERY(launch(), cudaGraphNodeSetEnabled(exec, first, 1));
  SHOW(cudaGraphNodeSetEnabled(exec, middle, 0));

  std::puts("# updates from a clone");
  auto update = [&](const char* what, auto change) {
    std::printf("## %s\n", what);
    MUST(cudaGraphClone(&copy, graph));
    MUST(cudaGraphNodeFindInClone(&found, last, copy));
    change();
    info = {};
    SHOW(cudaGraphExecUpdate(exec, copy, &info));
    VALUE(info.result);
    VALUE(info.errorNode == found);
    VALUE(launch());
  };
  update("another function", [&] {
    cudaKernelNodeParams changed = kernel;
    changed.func = (void*)subtract;
    MUST(cudaGraphKernelNodeSetParams(found, &changed));
  });
  update("another type", [&] {
    MUST(cudaGraphDestroyNode(found));
    MUST(cudaGraphNodeFindInClone(nodes, middle, copy));
    MUST(cudaGraphAddMemsetNode(&found, copy, nodes, 1, &fill));
  });
  update("another edge", [&] {
    MUST(cudaGraphNodeFindInClone(nodes, first, copy));
    MUST(cudaGraphAddDependencies(copy, nodes, &found, nullptr, 1));
  });
  SHOW(cudaGraphExecKernelNodeSetParams(exec, found, &kernel));
  SHOW(cudaGraphExecMemsetNodeSetParams(exec, last, &fill));
  QUERY(launch(), cudaGraphExecKernelNodeSetParams(exec, last, &kernel));
  SHOW(cudaGraphNodeFindInClone(&found, last, graph));

  std::puts("# pageable memory is read at each launch, and events are recorded");
  cudaEvent_t start, stop;
  cudaMemcpy3DParms copied;
  float elapsed;
  MUST(cudaEventCreate(&start));
  MUST(cudaEventCreate(&stop));
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddEventRecordNode(&first, graph, nullptr, 0, start));
  MUST(cudaGraphAddMemcpyNode1D(&middle, graph, &first, 1, d, &pageable, 4, cudaMemcpyHostToDevice));
  MUST(cudaGraphAddMemcpyNode1D(&last, graph, &middle, 1, digits, d, 4, cudaMemcpyDeviceToHost));
  MUST(cudaGraphAddEventRecordNode(&found, graph, &last, 1, stop));
  MUST(cudaGraphInstantiate(&exec, graph));
  pageable = 6;
  MUST(cudaGraphLaunch(exec, nullptr));
  QUERY(*digits, cudaEventSynchronize(stop));
  QUERY(elapsed >= 0, cudaEventElapsedTime(&elapsed, start, stop));
  QUERY(copied.kind, cudaGraphMemcpyNodeGetParams(middle, &copied));
  VALUE(copied.srcPtr.ptr == &pageable && copied.dstPtr.ptr == d && copied.extent.width == 4);
  SHOW(cudaGraphAddMemcpyNode1D(&found, graph, nullptr, 0, d, &pageable, 0, cudaMemcpyHostToDevice));
  SHOW(cudaGraphAddMemcpyNode1D(&found, graph, nullptr, 0, d, d + 8, 64, cudaMemcpyDeviceToDevice));

  std::puts("# flags");
  unsigned long long flags = 0;
  SHOW(cudaGraphInstantiate(&exec, graph, 64));
  SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUpload));
  MUST(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagUseNodePriority));
  QUERY(flags, cudaGraphExecGetFlags(exec, &flags));
  SHOW(cudaGraphUpload(exec, nullptr));

  std::puts("# a user object lives as long as a graph or an executable graph holds it");
  cudaUserObject_t object;
  SHOW(cudaUserObjectCreate(&object, &digit, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, &digit, destroy, 0, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectCreate(&object, &digit, destroy, 1, cudaUserObjectNoDestructorSync));
  SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  MUST(cudaGraphInstantiate(&exec, graph));
  MUST(cudaGraphDestroy(graph));
  VALUE(launch());
  VALUE(destroyed);
  MUST(cudaGraphExecDestroy(exec));
  VALUE(destroyedSoon());

  std::puts("# null handles");
  cudaGraphNodeType type;
  MUST(cudaGraphCreate(&graph, 0));
  SHOW(cudaGraphDestroy(nullptr));
  SHOW(cudaGraphExecDestroy(nullptr));
  SHOW(cudaGraphLaunch(nullptr, nullptr));
  SHOW(cudaGraphInstantiate(&exec, nullptr));
  SHOW(cudaGraphNodeGetType(nullptr, &type));
  SHOW(cudaGraphAddEmptyNode(&found, graph, nullptr, 1));
  SHOW(cudaGraphAddEventRecordNode(&found, graph, nullptr, 0, nullptr));
  kernel.func = nullptr;
  SHOW(cudaGraphAddKernelNode(&found, graph, nullptr, 0, &kernel));
}
