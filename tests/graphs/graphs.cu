// What recordings cannot pin: concurrency, stale handles, failures, and the driver API's forms.

#include <unistd.h>

#include <atomic>
#include <fstream>
#include <iterator>
#include <random>
#include <thread>
#include <vector>

#include "../api/scenario.h"

__device__ int variable[4];

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

__global__ void meet(int* arrived, int all) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < all) {
  }
}

__global__ void stamp(int* clock, int* time) { *time = atomicAdd(clock, 1) + 1; }

__global__ void countDown(cudaGraphConditionalHandle condition, int* left) {
  cudaGraphSetConditional(condition, --*left > 0);
}

/// Takes long enough that a conditional node beside it would be decided first.
__global__ void chooseSlowly(cudaGraphConditionalHandle condition, unsigned value) {
  for (const long long start = clock64(); clock64() - start < 20'000'000;) {
  }
  cudaGraphSetConditional(condition, value);
}

namespace {

using Nodes = std::vector<cudaGraphNode_t>;

cudaGraph_t newGraph() {
  cudaGraph_t graph = nullptr;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph) {
  cudaGraphExec_t exec = nullptr;
  OK(cudaGraphInstantiate(&exec, graph));
  return exec;
}

template <typename... Arguments>
cudaGraphNode_t addKernel(cudaGraph_t graph, const Nodes& after, void (*kernel)(Arguments...),
                          Arguments... values) {
  void* arguments[] = {&values...};
  const cudaKernelNodeParams parameters = {reinterpret_cast<void*>(kernel), 1, 1, 0, arguments};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
  return node;
}

/// Returns the body of a loop that starts at each launch.
cudaGraph_t addLoop(cudaGraph_t graph, cudaGraphConditionalHandle& condition) {
  OK(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {condition, cudaGraphCondTypeWhile, 1};
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
  return parameters.conditional.phGraph_out[0];
}

/// Holds up a stream until it is opened.
struct Gate {
  explicit Gate(cudaStream_t stream) {
    const auto wait = [](void* gate) {
      while (!static_cast<Gate*>(gate)->open) std::this_thread::yield();
    };
    OK(cudaLaunchHostFunc(stream, wait, this));
  }

  std::atomic<bool> open = false;
};

}  // namespace

SCENARIO(branchesRunAtOnce) {
  int* arrived = zeroed();
  const cudaGraph_t graph = newGraph();
  const cudaGraph_t child = newGraph();
  const cudaGraphNode_t root = addKernel(graph, {}, append, arrived, 0);
  for (const cudaGraph_t each : {graph, graph, child, child}) {
    addKernel(each, each == graph ? Nodes{root} : Nodes{}, meet, arrived, 4);
  }
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddChildGraphNode(&node, graph, &root, 1, child));
  OK(cudaGraphLaunch(instantiated(graph), nullptr));
  EXPECT(4, peek(arrived));
}

SCENARIO(randomGraphsKeepTheirEdges) {
  constexpr int kNodes = 150;
  std::mt19937 random(1);
  // Without edges there are more branches than queues.
  for (const unsigned edgesIn1000 : {0, 5, 30, 300}) {
    int* times = zeroed(kNodes + 1);
    const cudaGraph_t graph = newGraph();
    Nodes nodes;
    std::vector<std::pair<int, int>> edges;
    for (int to = 0; to < kNodes; ++to) {
      Nodes after;
      for (int from = 0; from < to; ++from) {
        if (random() % 1000 < edgesIn1000) {
          after.push_back(nodes[from]);
          edges.emplace_back(from, to);
        }
      }
      nodes.push_back(addKernel(graph, after, stamp, times + kNodes, times + to));
    }
    const cudaGraphExec_t exec = instantiated(graph);
    OK(cudaGraphLaunch(exec, nullptr));
    OK(cudaGraphLaunch(exec, cudaStreamPerThread));
    std::vector<int> seen(kNodes);
    OK(cudaMemcpy(seen.data(), times, kNodes * sizeof(int), cudaMemcpyDefault));
    for (const int time : seen) EXPECT(true, time > kNodes);
    for (const auto& [from, to] : edges) EXPECT(true, seen[from] < seen[to]);
  }
}

SCENARIO(aLaunchIsUntouchedByLaterChanges) {
  int* digits = zeroed();
  int* left = zeroed();
  const cudaGraph_t graph = newGraph();
  cudaGraphConditionalHandle condition = 0;
  const cudaGraph_t body = addLoop(graph, condition);
  const cudaGraphNode_t node = addKernel(body, {}, append, digits, 1);
  addKernel(body, {node}, countDown, condition, left);
  const cudaGraphExec_t exec = instantiated(graph);
  Gate gate(nullptr);
  OK(cudaGraphLaunch(exec, nullptr));
  cudaKernelNodeParams parameters;
  OK(cudaGraphKernelNodeGetParams(node, &parameters));
  *static_cast<int*>(parameters.kernelParams[1]) = 2;
  OK(cudaGraphExecKernelNodeSetParams(exec, node, &parameters));
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  gate.open = true;
  EXPECT(12, peek(digits));
}

SCENARIO(aFaultEndsALoop) {
  const cudaGraph_t graph = newGraph();
  cudaGraphConditionalHandle condition = 0;
  addKernel(addLoop(graph, condition), {}, countDown, cudaGraphConditionalHandle{}, zeroed());
  OK(cudaGraphLaunch(instantiated(graph), nullptr));
  EXPECT(cudaErrorIllegalAddress, cudaDeviceSynchronize());
}

SCENARIO(aMissingFeatureEndsALoop) {
  const char* ptx = R"(.version 8.0 .target sm_80 .address_size 64
      .extern .func cudaNoSuchFunction();
      .entry lacking() { call cudaNoSuchFunction; ret; })";
  const cudaGraph_t graph = newGraph();
  cudaGraphConditionalHandle condition = 0;
  CUmodule module = nullptr;
  CUDA_KERNEL_NODE_PARAMS parameters = {nullptr, 1, 1, 1, 1, 1, 1};
  OK(cuModuleLoadData(&module, ptx));
  OK(cuModuleGetFunction(&parameters.func, module, "lacking"));
  CUgraphNode node = nullptr;
  OK(cuGraphAddKernelNode(&node, addLoop(graph, condition), nullptr, 0, &parameters));
  OK(cudaGraphLaunch(instantiated(graph), nullptr));
  EXPECT(cudaErrorNotSupported, cudaDeviceSynchronize());
}

SCENARIO(staleAndForeignHandles) {
  const cudaGraph_t graph = newGraph();
  const cudaGraph_t other = newGraph();
  cudaGraphNode_t node = addKernel(graph, {}, append, zeroed(), 1);
  cudaGraphNode_t added = nullptr;
  cudaGraph_t embedded = nullptr;
  cudaGraphNodeType type;
  size_t count = 0;
  OK(cudaGraphAddChildGraphNode(&added, graph, nullptr, 0, other));
  OK(cudaGraphChildGraphNodeGetGraph(added, &embedded));
  const cudaGraphExec_t exec = instantiated(graph);
  const auto invalid = cudaErrorInvalidValue;

  EXPECT(invalid, cudaGraphDestroy(embedded));
  EXPECT(invalid, cudaGraphDestroy(reinterpret_cast<cudaGraph_t>(exec)));
  EXPECT(invalid, cudaGraphDestroy(reinterpret_cast<cudaGraph_t>(&count)));
  EXPECT(invalid, cudaGraphLaunch(reinterpret_cast<cudaGraphExec_t>(graph), nullptr));
  EXPECT(invalid, cudaGraphAddEmptyNode(&added, other, &node, 1));
  EXPECT(invalid, cudaUserObjectRelease(reinterpret_cast<cudaUserObject_t>(node)));
  EXPECT(cudaErrorInvalidResourceHandle,
         cudaGraphLaunch(exec, reinterpret_cast<cudaStream_t>(graph)));

  cudaGraphNodeParams moved = {cudaGraphNodeTypeGraph};
  moved.graph = {graph, cudaGraphChildGraphOwnershipMove};
  EXPECT(invalid, cudaGraphAddNode(&added, embedded, nullptr, nullptr, 0, &moved));

  OK(cudaGraphDestroy(graph));
  EXPECT(invalid, cudaGraphDestroy(graph));
  EXPECT(invalid, cudaGraphNodeGetType(node, &type));
  EXPECT(invalid, cudaGraphGetNodes(embedded, nullptr, &count));
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaGraphExecDestroy(exec));
  EXPECT(invalid, cudaGraphLaunch(exec, nullptr));
  EXPECT(invalid, cudaGraphExecDestroy(exec));

  addKernel(other, {}, append, zeroed(), 1);
  cudaGraphExec_t beforeReset = instantiated(other);
  OK(cudaDeviceReset());
  EXPECT(invalid, cudaGraphLaunch(beforeReset, nullptr));
  EXPECT(cudaErrorContextIsDestroyed, cudaGraphInstantiate(&beforeReset, other));
}

SCENARIO(destroyingAStreamEndsItsCapture) {
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaStreamDestroy(stream));
  EXPECT(0, peek(zeroed()));
}

SCENARIO(threadsCaptureAtOnce) {
  int* all = zeroed(8);
  std::vector<std::thread> threads;
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([digits = all + i, stream = cudaStreamPerThread] {
      for (int digit = 1; digit <= 5; ++digit) {
        cudaGraph_t graph = nullptr;
        OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
        append<<<1, 1, 0, stream>>>(digits, digit);
        OK(cudaStreamEndCapture(stream, &graph));
        OK(cudaGraphLaunch(instantiated(graph), stream));
      }
      int result = 0;
      OK(cudaMemcpyAsync(&result, digits, sizeof result, cudaMemcpyDefault, stream));
      OK(cudaStreamSynchronize(stream));
      EXPECT(12345, result);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

SCENARIO(copiesOfSymbolsAndArrays) {
  const int source[4] = {1, 2, 3, 4};
  int result[4] = {};
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  OK(cudaMallocArray(&array, &format, 4, 1));
  void* address = nullptr;
  OK(cudaGetSymbolAddress(&address, variable));
  cudaMemcpy3DParms in = {};
  in.srcPtr = {address, 16, 16, 1};
  in.dstArray = array;
  in.dstPos = {1, 0, 0};
  in.extent = {3, 1, 1};
  in.kind = cudaMemcpyDeviceToDevice;

  const cudaGraph_t graph = newGraph();
  cudaGraphNode_t first = nullptr;
  cudaGraphNode_t second = nullptr;
  OK(cudaGraphAddMemcpyNodeToSymbol(&first, graph, nullptr, 0, variable, source, 16, 0,
                                    cudaMemcpyHostToDevice));
  OK(cudaGraphAddMemcpyNode(&second, graph, &first, 1, &in));
  EXPECT(cudaErrorInvalidValue, cudaGraphMemcpyNodeSetParamsFromSymbol(first, result, variable, 16,
                                                                       4, cudaMemcpyDeviceToHost));
  cudaMemcpy3DParms back;
  OK(cudaGraphMemcpyNodeGetParams(second, &back));
  EXPECT(true, back.dstArray == array && back.dstPos.x == 1 && back.extent.width == 3);
  OK(cudaGraphLaunch(instantiated(graph), nullptr));
  OK(cudaMemcpy2DFromArray(result, 16, array, 0, 0, 16, 1, cudaMemcpyDeviceToHost));
  EXPECT(123, result[1] * 100 + result[2] * 10 + result[3]);
}

SCENARIO(attributesAndEdgeData) {
  const cudaGraph_t graph = newGraph();
  int* digits = zeroed();
  cudaGraphNode_t first = addKernel(graph, {}, append, digits, 1);
  cudaGraphNode_t second = addKernel(graph, {}, append, digits, 2);
  cudaKernelNodeAttrValue value = {};
  value.clusterDim = {2, 1, 1};
  EXPECT(cudaErrorInvalidClusterSize,
         cudaGraphKernelNodeSetAttribute(first, cudaLaunchAttributeClusterDimension, &value));
  value.priority = -2;
  OK(cudaGraphKernelNodeSetAttribute(first, cudaLaunchAttributePriority, &value));
  OK(cudaGraphKernelNodeCopyAttributes(second, first));
  value = {};
  OK(cudaGraphKernelNodeGetAttribute(second, cudaLaunchAttributePriority, &value));
  EXPECT(-2, value.priority);

  cudaGraphEdgeData data = {cudaGraphKernelNodePortProgrammatic, 0,
                            cudaGraphDependencyTypeProgrammatic};
  OK(cudaGraphAddDependencies(graph, &second, &first, &data, 1));
  size_t count = 1;
  EXPECT(cudaErrorLossyQuery, cudaGraphNodeGetDependencies(first, &second, nullptr, &count));
  data = {};
  OK(cudaGraphNodeGetDependencies(first, &second, &data, &count));
  EXPECT(cudaGraphDependencyTypeProgrammatic, data.type);
  OK(cudaGraphLaunch(instantiated(graph), nullptr));
  EXPECT(21, peek(digits));
}

SCENARIO(updatingAChildGraph) {
  int* digits = zeroed();
  const auto appending = [&](int digit) {
    const cudaGraph_t child = newGraph();
    addKernel(child, {}, append, digits, digit);
    return child;
  };
  const cudaGraph_t graph = newGraph();
  cudaGraphNode_t node = nullptr;
  OK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, appending(1)));
  const cudaGraphExec_t exec = instantiated(graph);
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaGraphExecChildGraphNodeSetParams(exec, node, appending(2)));
  EXPECT(cudaErrorInvalidValue, cudaGraphExecChildGraphNodeSetParams(exec, node, newGraph()));
  OK(cudaGraphLaunch(exec, nullptr));
  EXPECT(12, peek(digits));
}

SCENARIO(wordsInTheDriverApi) {
  int* words = zeroed(2);
  CUstreamBatchMemOpParams operations[2] = {};
  operations[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32,
                             reinterpret_cast<CUdeviceptr>(words),
                             {7},
                             CU_STREAM_WAIT_VALUE_EQ};
  operations[1].writeValue = {
      CU_STREAM_MEM_OP_WRITE_VALUE_32, reinterpret_cast<CUdeviceptr>(words + 1), {9}};
  CUDA_BATCH_MEM_OP_NODE_PARAMS parameters = {nullptr, 2, operations};
  OK(cuCtxGetCurrent(&parameters.ctx));
  const CUgraph graph = newGraph();
  CUgraphNode node = nullptr;
  OK(cuGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &parameters));
  OK(cuGraphBatchMemOpNodeGetParams(node, &parameters));
  EXPECT(9, parameters.paramArray[1].writeValue.value);
  addKernel(graph, {}, append, words, 7);
  OK(cuGraphLaunch(instantiated(graph), nullptr));
  EXPECT(9, peek(words + 1));
}

SCENARIO(nodesOnTwoDevices) {
  int* digits = nullptr;
  OK(cudaMallocManaged(&digits, sizeof(int)));
  *digits = 0;
  const cudaGraph_t graph = newGraph();
  Nodes last;
  for (int digit = 1; digit <= 4; ++digit) {
    OK(cudaSetDevice(digit % 2));
    last = {addKernel(graph, last, append, digits, digit)};
  }
  const cudaGraphExec_t exec = instantiated(graph);
  OK(cudaSetDevice(1));
  OK(cudaGraphLaunch(exec, nullptr));
  OK(cudaDeviceSynchronize());
  EXPECT(1234, *digits);
}

SCENARIO(dotText) {
  const cudaGraph_t graph = newGraph();
  addKernel(graph, {addKernel(graph, {}, append, zeroed(), 1)}, meet, zeroed(), 1);
  char path[] = "/tmp/graph-XXXXXX";
  close(mkstemp(path));
  OK(cudaGraphDebugDotPrint(graph, path, cudaGraphDebugDotFlagsVerbose));
  std::ifstream file(path);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  EXPECT(cudaErrorOperatingSystem,
         cudaGraphDebugDotPrint(graph, (std::string(path) + "/inside").c_str(), 0));
  unlink(path);
  for (const char* part : {"digraph", "append", "meet", " -> ", "<<<(1,1,1),(1,1,1),0>>>"}) {
    EXPECT(true, text.find(part) != text.npos);
  }
}

SCENARIO(branchWithoutAnEdgeFollowsTheKernelThatDecidesIt) {
  for (const auto type : {cudaGraphCondTypeIf, cudaGraphCondTypeSwitch}) {
    const cudaGraph_t graph = newGraph();
    int* digits = zeroed();
    cudaGraphConditionalHandle condition = 0;
    OK(cudaGraphConditionalHandleCreate(&condition, graph, 0, cudaGraphCondAssignDefault));
    addKernel(graph, {}, chooseSlowly, condition, 1U);
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    parameters.conditional = {condition, type, 2};
    cudaGraphNode_t node = nullptr;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
    addKernel(parameters.conditional.phGraph_out[0], {}, append, digits, 1);
    addKernel(parameters.conditional.phGraph_out[1], {}, append, digits, 2);
    OK(cudaGraphLaunch(instantiated(graph), nullptr));
    EXPECT(type == cudaGraphCondTypeIf ? 1 : 2, peek(digits));
  }
}
