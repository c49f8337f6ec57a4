// Graphs, executable graphs and stream capture. The driver takes the same arguments.

#include "ocelot/cuda/runtime/forward_call.h"

using namespace ocelot::cuda;

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return forwardCall(cuGraphCreate, graph, flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return forwardCall(cuGraphDestroy, graph); }

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return forwardCall(cuGraphClone, clone, original);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return forwardCall(cuGraphNodeFindInClone, node, original, clone);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forwardCall(cuGraphGetNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forwardCall(cuGraphGetRootNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* data, size_t* count) {
  return forwardCall(cuGraphGetEdges_v2, graph, from, to, data, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         cudaGraphEdgeData* data, size_t* count) {
  return forwardCall(cuGraphNodeGetDependencies_v2, node, nodes, data, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           cudaGraphEdgeData* data, size_t* count) {
  return forwardCall(cuGraphNodeGetDependentNodes_v2, node, nodes, data, count);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                     size_t count) {
  return forwardCall(cuGraphAddDependencies_v2, graph, from, to, data, count);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                                        size_t count) {
  return forwardCall(cuGraphRemoveDependencies_v2, graph, from, to, data, count);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return forwardCall(cuGraphDestroyNode, node);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return forwardCall(cuGraphNodeGetType, node, type);
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                             unsigned value, unsigned flags) {
  return forwardCall(cuGraphConditionalHandleCreate, handle, graph, nullptr, value, flags);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return forwardCall(cuGraphDebugDotPrint, graph, path, flags);
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destructor,
                                 unsigned count, unsigned flags) {
  return forwardCall(cuUserObjectCreate, object, data, destructor, count, flags);
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return forwardCall(cuUserObjectRetain, object, count);
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return forwardCall(cuUserObjectRelease, object, count);
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return forwardCall(cuGraphRetainUserObject, graph, object, count, flags);
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return forwardCall(cuGraphReleaseUserObject, graph, object, count);
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forwardCall(cuDeviceGetGraphMemAttribute, device, attribute, value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forwardCall(cuDeviceSetGraphMemAttribute, device, attribute, value);
}

cudaError_t cudaDeviceGraphMemTrim(int device) { return forwardCall(cuDeviceGraphMemTrim, device); }

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return forwardCall(cuGraphInstantiateWithFlags, executable, graph, flags);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return forwardCall(cuGraphInstantiateWithParams, executable, graph, parameters);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
  return forwardCall(cuGraphExecDestroy, graph);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t graph, unsigned long long* flags) {
  return forwardCall(cuGraphExecGetFlags, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graph, cudaStream_t stream) {
  return forwardCall(cuGraphUpload, graph, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream) {
  return forwardCall(cuGraphLaunch, graph, stream);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* info) {
  return forwardCall(cuGraphExecUpdate_v2, executable, graph, info);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node, unsigned enabled) {
  return forwardCall(cuGraphNodeSetEnabled, graph, node, enabled);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t graph, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return forwardCall(cuGraphNodeGetEnabled, graph, node, enabled);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return forwardCall(cuStreamBeginCapture_v2, stream, mode);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* data, size_t count,
                                          cudaStreamCaptureMode mode) {
  return forwardCall(cuStreamBeginCaptureToGraph, stream, graph, dependencies, data, count, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return forwardCall(cuStreamEndCapture, stream, graph);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return runtimeCall(
      [&] { return cuThreadExchangeStreamCaptureMode(driverForm<CUstreamCaptureMode*>(mode)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph,
                                     const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** data, size_t* count) {
  return forwardCall(cuStreamGetCaptureInfo_v3, stream, status, id, graph, dependencies, data,
                     count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                const cudaGraphEdgeData* data, size_t count,
                                                unsigned flags) {
  return forwardCall(cuStreamUpdateCaptureDependencies_v2, stream, dependencies, data, count,
                     flags);
}

}  // extern "C"
