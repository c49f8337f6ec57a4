// The nodes of graphs. Those of kernels and copies are described otherwise than to the driver.

#include "ocelot/cuda/runtime/forward_call.h"
#include "ocelot/runtime/array.h"
#include "ocelot/runtime/registry.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

/// For `cudaKernelNodeParams` and its second version.
template <typename Kernel>
CUgraphNodeParams kernelNode(const Kernel& p) {
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL,
          .kernel = {functionHandle(p.func), p.gridDim.x, p.gridDim.y, p.gridDim.z, p.blockDim.x,
                     p.blockDim.y, p.blockDim.z, p.sharedMemBytes, p.kernelParams, p.extra}};
}

/// Widths, and positions in an array, count texels if either end is an array.
size_t bytesPerUnit(const void* sourceArray, const void* destinationArray) {
  const void* array = sourceArray ? sourceArray : destinationArray;
  return array ? objectOf<Array>(array)->shape().format.bytes() : 1;
}

/// One end of a copy, in the driver's terms.
struct CopyEnd {
  CopyEnd(cudaArray_t array, const cudaPitchedPtr& memory, size_t position, size_t unit,
          cudaMemcpyKind kind, bool onDevice)
      : type(array                       ? CU_MEMORYTYPE_ARRAY
             : kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
             : onDevice                  ? CU_MEMORYTYPE_DEVICE
                                         : CU_MEMORYTYPE_HOST),
        x(array ? position * unit : position),
        host(type == CU_MEMORYTYPE_HOST ? memory.ptr : nullptr),
        device(type == CU_MEMORYTYPE_HOST ? 0 : addressOf(memory.ptr)) {
    require(!array ||
            (!memory.ptr && position <= SIZE_MAX / unit && bytesPerUnit(array, nullptr) == unit));
  }

  CUmemorytype type;
  size_t x;
  void* host;
  CUdeviceptr device;
};

CUgraphNodeParams copyNode(const cudaMemcpy3DParms& p) {
  Place target;
  Place source;
  applyCopyKind(p.kind, target, source);
  const size_t unit = bytesPerUnit(p.srcArray, p.dstArray);
  require(p.extent.width <= SIZE_MAX / unit);
  const CopyEnd from(p.srcArray, p.srcPtr, p.srcPos.x, unit, p.kind, source.mustBeKnown);
  const CopyEnd to(p.dstArray, p.dstPtr, p.dstPos.x, unit, p.kind, target.mustBeKnown);
  const CUDA_MEMCPY3D box{.srcXInBytes = from.x,
                          .srcY = p.srcPos.y,
                          .srcZ = p.srcPos.z,
                          .srcMemoryType = from.type,
                          .srcHost = from.host,
                          .srcDevice = from.device,
                          .srcArray = reinterpret_cast<CUarray>(p.srcArray),
                          .srcPitch = p.srcPtr.pitch,
                          .srcHeight = p.srcPtr.ysize,
                          .dstXInBytes = to.x,
                          .dstY = p.dstPos.y,
                          .dstZ = p.dstPos.z,
                          .dstMemoryType = to.type,
                          .dstHost = to.host,
                          .dstDevice = to.device,
                          .dstArray = reinterpret_cast<CUarray>(p.dstArray),
                          .dstPitch = p.dstPtr.pitch,
                          .dstHeight = p.dstPtr.ysize,
                          .WidthInBytes = p.extent.width * unit,
                          .Height = p.extent.height,
                          .Depth = p.extent.depth};
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = box}};
}

cudaMemcpyKind kindOf(const CUDA_MEMCPY3D& box) {
  if (box.srcMemoryType == CU_MEMORYTYPE_UNIFIED || box.dstMemoryType == CU_MEMORYTYPE_UNIFIED) {
    return cudaMemcpyDefault;
  }
  const bool toHost = box.dstMemoryType == CU_MEMORYTYPE_HOST;
  if (box.srcMemoryType == CU_MEMORYTYPE_HOST) {
    return toHost ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  }
  return toHost ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

cudaMemcpy3DParms runtimeForm(const CUDA_MEMCPY3D& b) {
  const auto arrayOf = [](CUmemorytype type, CUarray array) {
    return type == CU_MEMORYTYPE_ARRAY ? reinterpret_cast<cudaArray_t>(array) : nullptr;
  };
  const auto memoryOf = [&](CUmemorytype type, const void* host, CUdeviceptr device, size_t pitch,
                            size_t rows) {
    cudaPitchedPtr memory{};
    if (type != CU_MEMORYTYPE_ARRAY) {
      memory = {nullptr, pitch, b.WidthInBytes, rows};
      store(memory.ptr, type == CU_MEMORYTYPE_HOST ? addressOf(host) : device);
    }
    return memory;
  };
  cudaArray_t from = arrayOf(b.srcMemoryType, b.srcArray);
  cudaArray_t to = arrayOf(b.dstMemoryType, b.dstArray);
  const size_t unit = bytesPerUnit(from, to);
  return {from,
          {b.srcXInBytes / (from ? unit : 1), b.srcY, b.srcZ},
          memoryOf(b.srcMemoryType, b.srcHost, b.srcDevice, b.srcPitch, b.srcHeight),
          to,
          {b.dstXInBytes / (to ? unit : 1), b.dstY, b.dstZ},
          memoryOf(b.dstMemoryType, b.dstHost, b.dstDevice, b.dstPitch, b.dstHeight),
          {b.WidthInBytes / unit, b.Height, b.Depth},
          kindOf(b)};
}

CUgraphNodeParams rangeNode(const void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copyNode({.srcPtr = {const_cast<void*>(from)},
                   .dstPtr = {const_cast<void*>(to)},
                   .extent = {bytes, 1, 1},
                   .kind = kind});
}

CUgraphNodeParams anyNode(const cudaGraphNodeParams& p) {
  if (p.type == cudaGraphNodeTypeKernel) {
    return kernelNode(p.kernel);
  }
  if (p.type == cudaGraphNodeTypeMemcpy) {
    require(p.memcpy.flags == 0);
    return copyNode(p.memcpy.copyParams);
  }
  // The others differ at most by a context at the end, which is not used.
  return driverForm<CUgraphNodeParams>(p);
}

/// Calls `function` with the arguments, and last the parameters that `make` returns.
template <typename Make, typename Function, typename... Arguments>
cudaError_t withNode(const Make& make, Function function, Arguments... arguments) {
  return contextCall([&] {
    CUgraphNodeParams parameters = make();
    return function(arguments..., &parameters);
  });
}

}  // namespace

extern "C" {

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             const cudaGraphEdgeData* data, size_t count, cudaGraphNodeParams* p) {
  return contextCall([&] {
    CUgraphNodeParams converted = anyNode(deref(p));
    check(cuGraphAddNode_v2(node, graph, after, driverForm<const CUgraphEdgeData*>(data), count,
                            &converted));
    if (p->type == cudaGraphNodeTypeMemAlloc) {
      store(p->alloc.dptr, converted.alloc.dptr);
    } else if (p->type == cudaGraphNodeTypeConditional) {
      p->conditional.phGraph_out = converted.conditional.phGraph_out;
    }
  });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* p) {
  return withNode([&] { return anyNode(deref(p)); }, cuGraphNodeSetParams, node);
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                       cudaGraphNodeParams* p) {
  return withNode([&] { return anyNode(deref(p)); }, cuGraphExecNodeSetParams, graph, node);
}

// The three functions that take one list of parameters, from which `made` makes the driver's.
#define OCELOT_DEFINE_CONVERTED_NODE(Kind, Form, made, ...)                                 \
  cudaError_t cudaGraphAdd##Kind##Node##Form(cudaGraphNode_t* node, cudaGraph_t graph,      \
                                             const cudaGraphNode_t* after, size_t count,    \
                                             __VA_ARGS__) {                                 \
    return withNode([&] { return made; }, cuGraphAddNode, node, graph, after, count);       \
  }                                                                                         \
  cudaError_t cudaGraph##Kind##NodeSetParams##Form(cudaGraphNode_t node, __VA_ARGS__) {     \
    return withNode([&] { return made; }, cuGraphNodeSetParams, node);                      \
  }                                                                                         \
  cudaError_t cudaGraphExec##Kind##NodeSetParams##Form(cudaGraphExec_t graph,               \
                                                       cudaGraphNode_t node, __VA_ARGS__) { \
    return withNode([&] { return made; }, cuGraphExecNodeSetParams, graph, node);           \
  }

OCELOT_DEFINE_CONVERTED_NODE(Kernel, , kernelNode(deref(p)), const cudaKernelNodeParams* p)
OCELOT_DEFINE_CONVERTED_NODE(Memcpy, , copyNode(deref(p)), const cudaMemcpy3DParms* p)
OCELOT_DEFINE_CONVERTED_NODE(Memcpy, 1D, rangeNode(to, from, bytes, kind), void* to,
                             const void* from, size_t bytes, cudaMemcpyKind kind)
OCELOT_DEFINE_CONVERTED_NODE(
    Memcpy, ToSymbol,
    rangeNode(inVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost), from, bytes, kind),
    const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)
OCELOT_DEFINE_CONVERTED_NODE(
    Memcpy, FromSymbol,
    rangeNode(to, inVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), bytes, kind),
    void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return contextCall([&] {
    CUDA_KERNEL_NODE_PARAMS_v2 p;
    check(cuGraphKernelNodeGetParams_v2(node, &p));
    const void* stub = Registry::instance().stubOf(handleOf(p.kern));
    deref(parameters) = {stub ? const_cast<void*>(stub) : p.func,
                         {p.gridDimX, p.gridDimY, p.gridDimZ},
                         {p.blockDimX, p.blockDimY, p.blockDimZ},
                         p.sharedMemBytes,
                         p.kernelParams,
                         p.extra};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return contextCall([&] {
    CUDA_MEMCPY3D box;
    check(cuGraphMemcpyNodeGetParams(node, &box));
    deref(parameters) = runtimeForm(box);
  });
}

// The functions of a kind whose parameters the driver takes as they are. A fill has a context too.
#define OCELOT_DEFINE_FORWARDED_NODE(Kind, What, In, Out, ...)                                \
  cudaError_t cudaGraphAdd##Kind##Node(cudaGraphNode_t* node, cudaGraph_t graph,              \
                                       const cudaGraphNode_t* after, size_t count, In p) {    \
    return forwardCall(cuGraphAdd##Kind##Node, node, graph, after, count,                     \
                       p __VA_OPT__(, ) __VA_ARGS__);                                         \
  }                                                                                           \
  cudaError_t cudaGraph##Kind##NodeGet##What(cudaGraphNode_t node, Out p) {                   \
    return forwardCall(cuGraph##Kind##NodeGet##What, node, p);                                \
  }                                                                                           \
  cudaError_t cudaGraph##Kind##NodeSet##What(cudaGraphNode_t node, In p) {                    \
    return forwardCall(cuGraph##Kind##NodeSet##What, node, p);                                \
  }                                                                                           \
  cudaError_t cudaGraphExec##Kind##NodeSet##What(cudaGraphExec_t graph, cudaGraphNode_t node, \
                                                 In p) {                                      \
    return forwardCall(cuGraphExec##Kind##NodeSet##What, graph, node,                         \
                       p __VA_OPT__(, ) __VA_ARGS__);                                         \
  }

OCELOT_DEFINE_FORWARDED_NODE(Memset, Params, const cudaMemsetParams*, cudaMemsetParams*, nullptr)
OCELOT_DEFINE_FORWARDED_NODE(Host, Params, const cudaHostNodeParams*, cudaHostNodeParams*)
OCELOT_DEFINE_FORWARDED_NODE(EventRecord, Event, cudaEvent_t, cudaEvent_t*)
OCELOT_DEFINE_FORWARDED_NODE(EventWait, Event, cudaEvent_t, cudaEvent_t*)
OCELOT_DEFINE_FORWARDED_NODE(ExternalSemaphoresSignal, Params,
                             const cudaExternalSemaphoreSignalNodeParams*,
                             cudaExternalSemaphoreSignalNodeParams*)
OCELOT_DEFINE_FORWARDED_NODE(ExternalSemaphoresWait, Params,
                             const cudaExternalSemaphoreWaitNodeParams*,
                             cudaExternalSemaphoreWaitNodeParams*)

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* after, size_t count) {
  return forwardCall(cuGraphAddEmptyNode, node, graph, after, count);
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* after, size_t count,
                                       cudaGraph_t child) {
  return forwardCall(cuGraphAddChildGraphNode, node, graph, after, count, child);
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return forwardCall(cuGraphChildGraphNodeGetGraph, node, child);
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t graph, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return forwardCall(cuGraphExecChildGraphNodeSetParams, graph, node, child);
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, size_t count,
                                     cudaMemAllocNodeParams* parameters) {
  return forwardCall(cuGraphAddMemAllocNode, node, graph, after, count, parameters);
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           cudaMemAllocNodeParams* parameters) {
  return forwardCall(cuGraphMemAllocNodeGetParams, node, parameters);
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                    const cudaGraphNode_t* after, size_t count, void* pointer) {
  return forwardCall(cuGraphAddMemFreeNode, node, graph, after, count, addressOf(pointer));
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return forwardCall(cuGraphMemFreeNodeGetParams, node, static_cast<CUdeviceptr*>(pointer));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return forwardCall(cuGraphKernelNodeGetAttribute, node, attribute, value);
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return forwardCall(cuGraphKernelNodeSetAttribute, node, attribute, value);
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return forwardCall(cuGraphKernelNodeCopyAttributes, to, from);
}

}  // extern "C"
