// Pins conditional nodes: if, else, while and switch, nesting, the lifetime of a value, and what a
// body may hold.

#include "report.h"

using Condition = cudaGraphConditionalHandle;

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void choose(Condition condition, const int* value) {
  cudaGraphSetConditional(condition, *value);
}
__global__ void countDown(Condition condition, int* left) {
  cudaGraphSetConditional(condition, --*left > 0);
}
static void CUDART_CB nothing(void*) {}

static int *digits, *control;

template <typename... Arguments>
static cudaGraphNode_t addKernel(cudaGraph_t graph, cudaGraphNode_t after,
                                 void (*kernel)(Arguments...), Arguments... values) {
  void* arguments[] = {&values...};
  cudaKernelNodeParams parameters = {(void*)kernel, dim3(1), dim3(1), 0, arguments, nullptr};
  cudaGraphNode_t node;
  MUST(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &parameters));
  return node;
}

static cudaGraphNode_t added;
static cudaGraph_t* bodies;
static cudaError_t addConditional(cudaGraph_t graph, cudaGraphNode_t after, Condition condition,
                                  cudaGraphConditionalNodeType type, unsigned size) {
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {condition, type, size};
  const cudaError_t error =
      cudaGraphAddNode(&added, graph, &after, nullptr, after != nullptr, &parameters);
  bodies = parameters.conditional.phGraph_out;
  return error;
}

static int run(cudaGraphExec_t exec, int value) {
  *digits = 0;
  *control = value;
  MUST(cudaGraphLaunch(exec, nullptr));
  MUST(cudaDeviceSynchronize());
  return *digits;
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  MUST(cudaMallocHost(&digits, 4));
  MUST(cudaMallocHost(&control, 4));
  cudaGraph_t graph, other, copy;
  cudaGraphExec_t exec, second;
  cudaGraphNode_t node;
  cudaGraphNodeType type;
  Condition condition, inner;

  auto branches = [&](const char* what, cudaGraphConditionalNodeType kind, int count) {
    std::printf("# %s\n", what);
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphConditionalHandleCreate(&condition, graph));
    node = addKernel(graph, nullptr, choose, condition, (const int*)control);
    MUST(addConditional(graph, node, condition, kind, count));
    for (int i = 0; i < count; ++i) addKernel(bodies[i], nullptr, append, digits, i + 1);
    addKernel(graph, added, append, digits, 9);
    MUST(cudaGraphInstantiate(&exec, graph));
    for (int value = 0; value < 4; ++value) std::printf("%d -> %d\n", value, run(exec, value));
  };
  branches("if", cudaGraphCondTypeIf, 1);
  branches("if and else", cudaGraphCondTypeIf, 2);
  branches("switch", cudaGraphCondTypeSwitch, 3);

  std::puts("# a graph with a conditional node");
  QUERY(type, cudaGraphNodeGetType(added, &type));
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphClone(&copy, graph));
  MUST(cudaGraphCreate(&other, 0));
  SHOW(cudaGraphAddChildGraphNode(&node, other, nullptr, 0, graph));
  MUST(cudaGraphExecDestroy(exec));
  SHOW(cudaGraphInstantiate(&exec, graph));

  std::puts("# while, with a default at each launch and an if inside");
  MUST(cudaGraphCreate(&graph, 0));
  MUST(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
  MUST(addConditional(graph, nullptr, condition, cudaGraphCondTypeWhile, 1));
  const cudaGraph_t loop = bodies[0];
  MUST(cudaGraphConditionalHandleCreate(&inner, loop));
  const cudaGraphNode_t digit = addKernel(loop, nullptr, append, digits, 1);
  node = addKernel(loop, digit, countDown, condition, control);
  node = addKernel(loop, node, choose, inner, (const int*)control);
  MUST(addConditional(loop, node, inner, cudaGraphCondTypeIf, 1));
  addKernel(bodies[0], nullptr, append, digits, 2);
  MUST(cudaGraphInstantiate(&exec, graph));
  VALUE(run(exec, 3));
  VALUE(run(exec, 1));

  std::puts("# updating a node of a body");
  int seven = 7;
  void* arguments[] = {&digits, &seven};
  cudaKernelNodeParams changed = {(void*)append, dim3(1), dim3(1), 0, arguments, nullptr};
  cudaGraphExecUpdateResultInfo info;
  QUERY(run(exec, 2), cudaGraphExecKernelNodeSetParams(exec, digit, &changed));
  QUERY(run(exec, 2), cudaGraphExecUpdate(exec, graph, &info));

  std::puts("# updating from another graph, which has its own handle");
  auto counted = [&](int value) {
    MUST(cudaGraphCreate(&graph, 0));
    MUST(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
    MUST(addConditional(graph, nullptr, condition, cudaGraphCondTypeWhile, 1));
    node = addKernel(bodies[0], nullptr, append, digits, value);
    addKernel(bodies[0], node, countDown, condition, control);
    return graph;
  };
  MUST(cudaGraphInstantiate(&exec, counted(4)));
  VALUE(run(exec, 2));
  SHOW(cudaGraphExecUpdate(exec, counted(5), &info));

  std::puts("# mistakes");
  MUST(cudaGraphCreate(&graph, 0));
  SHOW(cudaGraphConditionalHandleCreate(&condition, graph, 0, 2));
  MUST(cudaGraphConditionalHandleCreate(&condition, graph));
  cudaGraphInstantiateParams instantiation = {};
  SHOW(cudaGraphInstantiateWithParams(&second, graph, &instantiation));
  VALUE(instantiation.result_out);
  SHOW(addConditional(graph, nullptr, condition, cudaGraphCondTypeIf, 0));
  SHOW(addConditional(graph, nullptr, condition, cudaGraphCondTypeIf, 3));
  SHOW(addConditional(graph, nullptr, condition, cudaGraphCondTypeWhile, 2));
  SHOW(addConditional(graph, nullptr, condition, cudaGraphCondTypeIf, 1));
  const cudaGraph_t body = bodies[0];
  SHOW(addConditional(graph, nullptr, condition, cudaGraphCondTypeIf, 1));
  cudaHostNodeParams host = {nothing, nullptr};
  SHOW(cudaGraphAddHostNode(&node, body, nullptr, 0, &host));
  instantiation = {};
  SHOW(cudaGraphInstantiateWithParams(&second, graph, &instantiation));
  VALUE(instantiation.result_out);
}
