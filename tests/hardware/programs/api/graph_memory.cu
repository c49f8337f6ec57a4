// Pins allocation and free nodes: how long their memory lives, what a graph that has them refuses,
// and the accounting of graph memory.

#include "report.h"

__global__ void store(int* to, int value) { *to = value; }

static size_t amount(cudaGraphMemAttributeType attribute) {
  size_t bytes = 1;
  MUST(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
  return bytes;
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  constexpr size_t kBytes = size_t{64} << 20;
  cudaStream_t stream;
  cudaGraph_t graph, other, copy;
  cudaGraphExec_t exec, second;
  cudaGraphNode_t allocation, release, node;
  int *d, *plain, *result;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaMalloc(&plain, 4));
  MUST(cudaMallocHost(&result, 4));
  cudaMemAllocNodeParams request = {};
  request.poolProps.allocType = cudaMemAllocationTypePinned;
  request.poolProps.location = {cudaMemLocationTypeDevice, 0};
  request.bytesize = kBytes;
  auto launch = [&](cudaGraphExec_t which) {
    const cudaError_t error = cudaGraphLaunch(which, stream);
    MUST(cudaStreamSynchronize(stream));
    return error;
  };

  std::puts("# allocated and freed in one graph");
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  SHOW(cudaMallocAsync(&d, kBytes, stream));
  store<<<1, 1, 0, stream>>>(d, 5);
  SHOW(cudaMemcpyAsync(result, d, 4, cudaMemcpyDeviceToHost, stream));
  SHOW(cudaFreeAsync(d, stream));
  MUST(cudaStreamEndCapture(stream, &graph));
  MUST(cudaGraphInstantiate(&exec, graph));
  VALUE(amount(cudaGraphMemAttrReservedMemCurrent));
  QUERY(*result, launch(exec));
  SHOW(launch(exec));
  VALUE(amount(cudaGraphMemAttrReservedMemCurrent) / kBytes);
  VALUE(amount(cudaGraphMemAttrUsedMemCurrent) / kBytes);
  VALUE(amount(cudaGraphMemAttrUsedMemHigh) / kBytes);
  SHOW(cudaDeviceGraphMemTrim(0));
  VALUE(amount(cudaGraphMemAttrReservedMemCurrent));
  VALUE(amount(cudaGraphMemAttrUsedMemCurrent));
  VALUE(amount(cudaGraphMemAttrReservedMemHigh) / kBytes);
  size_t zero = 0, one = 1;
  SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &one));
  SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &zero));
  SHOW(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, &zero));
  VALUE(amount(cudaGraphMemAttrReservedMemHigh));

  std::puts("# memory that outlives its graph's launch");
  MUST(cudaGraphCreate(&graph, 0));
  SHOW(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &request));
  d = (int*)request.dptr;
  cudaMemsetParams fill = {d, 0, 7, 4, 1, 1};
  SHOW(cudaGraphAddMemsetNode(&node, graph, &allocation, 1, &fill));
  MUST(cudaGraphInstantiate(&exec, graph));
  QUERY(peek(d), launch(exec));
  SHOW(launch(exec));
  SHOW(cudaFreeAsync(d, stream));
  QUERY(peek(d), launch(exec));
  QUERY(peek(d), cudaDeviceGraphMemTrim(0));
  VALUE(amount(cudaGraphMemAttrReservedMemCurrent) / kBytes);
  SHOW(cudaFree(d));
  SHOW(launch(exec));

  std::puts("# freed by another graph");
  MUST(cudaGraphCreate(&other, 0));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, plain));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, d));
  SHOW(cudaGraphAddMemFreeNode(&release, other, nullptr, 0, d));
  MUST(cudaGraphInstantiate(&second, other));
  SHOW(launch(second));
  SHOW(launch(second));
  SHOW(launch(exec));
  SHOW(launch(second));

  std::puts("# what such a graph refuses");
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphClone(&copy, graph));
  MUST(cudaGraphCreate(&other, 0));
  SHOW(cudaGraphAddChildGraphNode(&release, other, nullptr, 0, graph));
  SHOW(cudaGraphRemoveDependencies(graph, &allocation, &node, nullptr, 1));
  SHOW(cudaGraphDestroyNode(allocation));

  std::puts("# freed at each launch");
  MUST(cudaGraphExecDestroy(exec));
  SHOW(cudaGraphInstantiate(&exec, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  SHOW(launch(exec));
  QUERY(peek(d), launch(exec));
  MUST(cudaGraphExecDestroy(exec));
  MUST(cudaGraphDestroy(graph));
  VALUE(peek(d));
  SHOW(cudaFree(d));

  std::puts("# a freed address is used again by a later node");
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &request));
  d = (int*)request.dptr;
  MUST(cudaGraphAddMemFreeNode(&release, graph, &allocation, 1, d));
  QUERY(request.dptr == d, cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &request));
  QUERY(request.dptr == d, cudaGraphAddMemAllocNode(&node, graph, &release, 1, &request));
  request.bytesize = 0;
  SHOW(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &request));
}
