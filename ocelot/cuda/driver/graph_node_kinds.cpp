// The functions for each kind of node. They add and change nodes through the generic parameters.

#include <bit>

#include "ocelot/cuda/driver/graph_api.h"
#include "ocelot/runtime/allocations.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/module.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::FillCommand;
using ocelot::executive::Region;
using ocelot::executive::WaitValueCommand;

namespace {

using Generic = CUgraphNodeParams;

Generic generic(const CUDA_KERNEL_NODE_PARAMS_v2& p) {
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL,
          .kernel = std::bit_cast<CUDA_KERNEL_NODE_PARAMS_v3>(p)};
}
Generic generic(const CUDA_KERNEL_NODE_PARAMS_v1& p) {
  return generic(CUDA_KERNEL_NODE_PARAMS_v2{p.func, p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX,
                                            p.blockDimY, p.blockDimZ, p.sharedMemBytes,
                                            p.kernelParams, p.extra});
}
Generic generic(const CUDA_MEMCPY3D& p) {
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = p}};
}
Generic generic(const CUDA_MEMSET_NODE_PARAMS& p) {
  return {.type = CU_GRAPH_NODE_TYPE_MEMSET,
          .memset = {p.dst, p.pitch, p.value, p.elementSize, p.width, p.height}};
}
Generic generic(const CUDA_HOST_NODE_PARAMS& p) {
  return {.type = CU_GRAPH_NODE_TYPE_HOST, .host = {p.fn, p.userData}};
}
Generic generic(const CUDA_EXT_SEM_SIGNAL_NODE_PARAMS& p) {
  return {.type = CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL,
          .extSemSignal = {p.extSemArray, p.paramsArray, p.numExtSems}};
}
Generic generic(const CUDA_EXT_SEM_WAIT_NODE_PARAMS& p) {
  return {.type = CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT,
          .extSemWait = {p.extSemArray, p.paramsArray, p.numExtSems}};
}
Generic generic(const CUDA_BATCH_MEM_OP_NODE_PARAMS& p) {
  return {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
          .memOp = {p.ctx, p.count, p.paramArray, p.flags}};
}

Generic childNode(CUgraph graph) { return {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {graph}}; }
Generic eventNode(CUgraphNodeType type, CUevent event) {
  return {.type = type, .eventWait = {event}};
}

/// Calls `function` with the arguments, and last the generic form of the parameters.
template <typename Parameters, typename Function, typename... Arguments>
CUresult withGeneric(const Parameters* parameters, Function function, Arguments... arguments) {
  return driverCall([&] {
    Generic converted = generic(deref(parameters));
    return function(arguments..., &converted);
  });
}

/// What the node lends to the program. It is made once, so that earlier answers stay valid.
template <typename Arrays, typename Fill>
Arrays& lent(Node& node, const Fill& fill) {
  if (!node.lentArrays.has_value()) {
    fill(node.lentArrays.emplace<Arrays>());
  }
  return std::any_cast<Arrays&>(node.lentArrays);
}

void read(Node& node, CUDA_KERNEL_NODE_PARAMS_v2& p) {
  struct Arrays {
    std::vector<std::byte> bytes;
    std::vector<void*> addresses;
  };
  const auto& kernel = actionAs<KernelAction>(node.action());
  const LaunchOperation& launch = kernel.launch;
  auto& arrays = lent<Arrays>(node, [&](Arrays& made) {
    made.bytes = launch.parameters;
    for (const auto& slot : launch.function->info().parameters) {
      made.addresses.push_back(made.bytes.data() + slot.offset);
    }
  });
  const auto [grid, block] = std::pair(launch.shape.grid, launch.shape.block);
  p = {nullptr,
       grid.x,
       grid.y,
       grid.z,
       block.x,
       block.y,
       block.z,
       static_cast<unsigned>(launch.shape.dynamicSharedBytes),
       arrays.addresses.data()};
  store(p.func, launch.function->handle());
  store(p.kern, launch.named == launch.function->handle() ? 0 : launch.named);
  store(p.ctx, kernel.context->handle());
}

void read(Node& node, CUDA_KERNEL_NODE_PARAMS_v1& p) {
  CUDA_KERNEL_NODE_PARAMS_v2 all;
  read(node, all);
  p = {all.func,      all.gridDimX,  all.gridDimY,       all.gridDimZ,     all.blockDimX,
       all.blockDimY, all.blockDimZ, all.sharedMemBytes, all.kernelParams, all.extra};
}

template <typename Pointer>
void readEnd(const Region& region, CUmemorytype& type, Pointer& host, CUdeviceptr& device,
             size_t& pitch, size_t& rows) {
  const auto allocation = Allocations::instance().find(region.address);
  if (allocation && !allocation->isHost()) {
    type = CU_MEMORYTYPE_DEVICE;
    device = region.address;
  } else {
    type = CU_MEMORYTYPE_HOST;
    store(host, region.address);
  }
  pitch = region.pitch;
  rows = pitch == 0 ? 0 : region.slicePitch / pitch;
}

void read(Node& node, CUDA_MEMCPY3D& p) {
  const auto& [copy, described] = actionAs<CopyAction>(node.action());
  if (described.has_value()) {
    p = std::any_cast<CUDA_MEMCPY3D>(described);
    return;
  }
  p = {.WidthInBytes = copy.extent.width, .Height = copy.extent.height, .Depth = copy.extent.depth};
  readEnd(copy.source, p.srcMemoryType, p.srcHost, p.srcDevice, p.srcPitch, p.srcHeight);
  readEnd(copy.destination, p.dstMemoryType, p.dstHost, p.dstDevice, p.dstPitch, p.dstHeight);
}

void read(Node& node, CUDA_MEMSET_NODE_PARAMS& p) {
  const auto& fill = actionAs<FillCommand>(node.action());
  if (fill.extent.depth != 1) {
    fail(reportUnsupported("reading the parameters of a captured three-dimensional fill"));
  }
  p = {fill.destination.address,
       fill.destination.pitch,
       static_cast<unsigned>(fill.value),
       fill.valueBytes,
       fill.extent.width / fill.valueBytes,
       fill.extent.height};
}

void read(Node& node, CUDA_HOST_NODE_PARAMS& p) {
  const auto& call = actionAs<CallOperation>(node.action());
  p = {call.function, call.data};
}

template <typename Kind, typename Entry, typename Parameters>
void readSemaphores(Node& node, Parameters& p) {
  using Arrays = std::pair<std::vector<CUexternalSemaphore>, std::vector<Entry>>;
  const auto& values = actionAs<Kind>(node.action()).values;
  auto& [semaphores, entries] = lent<Arrays>(node, [&](Arrays& made) {
    for (const auto& [semaphore, value] : values) {
      store(made.first.emplace_back(), semaphore->handle());
      made.second.emplace_back().params.fence.value = value;
    }
  });
  p = {semaphores.data(), entries.data(), static_cast<unsigned>(entries.size())};
}

void read(Node& node, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS& p) {
  readSemaphores<SignalOperation, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS>(node, p);
}

void read(Node& node, CUDA_EXT_SEM_WAIT_NODE_PARAMS& p) {
  readSemaphores<AwaitOperation, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS>(node, p);
}

CUstreamBatchMemOpParams entryOf(const WaitValueCommand& wait) {
  return {.waitValue = {.operation = wait.valueBytes == 8 ? CU_STREAM_MEM_OP_WAIT_VALUE_64
                                                          : CU_STREAM_MEM_OP_WAIT_VALUE_32,
                        .address = wait.word.address,
                        .value64 = wait.value,
                        .flags = static_cast<unsigned>(wait.test)}};
}

CUstreamBatchMemOpParams entryOf(const FillCommand& write) {
  return {.writeValue = {.operation = write.valueBytes == 8 ? CU_STREAM_MEM_OP_WRITE_VALUE_64
                                                            : CU_STREAM_MEM_OP_WRITE_VALUE_32,
                         .address = write.destination.address,
                         .value64 = write.value}};
}

void read(Node& node, CUDA_BATCH_MEM_OP_NODE_PARAMS& p) {
  const auto& words = actionAs<WordsAction>(node.action());
  auto& entries = lent<std::vector<CUstreamBatchMemOpParams>>(node, [&](auto& made) {
    for (const auto& command : words.commands) {
      made.push_back(std::visit([](const auto& each) { return entryOf(each); }, command));
    }
  });
  p = {.count = static_cast<unsigned>(entries.size()), .paramArray = entries.data()};
  store(p.ctx, currentContext()->handle());
}

void read(Node& node, CUDA_MEM_ALLOC_NODE_PARAMS& p) {
  const auto& action = actionAs<AllocateAction>(node.action());
  const auto* grants = std::any_cast<std::vector<CUmemAccessDesc>>(&action.described);
  p = {{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location = {CU_MEM_LOCATION_TYPE_DEVICE, action.allocation->device()}},
       grants ? grants->data() : nullptr,
       grants ? grants->size() : 0,
       action.bytes,
       action.allocation->address()};
}

template <typename Parameters>
CUresult readNode(CUgraphNode node, Parameters* parameters) {
  return graphCall([&] { read(*nodeOf(node), deref(parameters)); });
}

}  // namespace

extern "C" {

// A copy or fill is given a context as well, and runs alike in any.
#define OCELOT_DEFINE_NODE(Kind, suffix, Parameters, ...)                                    \
  CUresult cuGraphAdd##Kind##Node##suffix(CUgraphNode* node, CUgraph graph,                  \
                                          const CUgraphNode* after, size_t count,            \
                                          const Parameters* p __VA_OPT__(, ) __VA_ARGS__) {  \
    return withGeneric(p, cuGraphAddNode, node, graph, after, count);                        \
  }                                                                                          \
  CUresult cuGraph##Kind##NodeGetParams##suffix(CUgraphNode node, Parameters* p) {           \
    return readNode(node, p);                                                                \
  }                                                                                          \
  CUresult cuGraph##Kind##NodeSetParams##suffix(CUgraphNode node, const Parameters* p) {     \
    return withGeneric(p, cuGraphNodeSetParams, node);                                       \
  }                                                                                          \
  CUresult cuGraphExec##Kind##NodeSetParams##suffix(                                         \
      CUgraphExec graph, CUgraphNode node, const Parameters* p __VA_OPT__(, ) __VA_ARGS__) { \
    return withGeneric(p, cuGraphExecNodeSetParams, graph, node);                            \
  }

OCELOT_DEFINE_NODE(Kernel, , CUDA_KERNEL_NODE_PARAMS_v1)
OCELOT_DEFINE_NODE(Kernel, _v2, CUDA_KERNEL_NODE_PARAMS_v2)
OCELOT_DEFINE_NODE(Memcpy, , CUDA_MEMCPY3D, CUcontext)
OCELOT_DEFINE_NODE(Memset, , CUDA_MEMSET_NODE_PARAMS, CUcontext)
OCELOT_DEFINE_NODE(Host, , CUDA_HOST_NODE_PARAMS)
OCELOT_DEFINE_NODE(ExternalSemaphoresSignal, , CUDA_EXT_SEM_SIGNAL_NODE_PARAMS)
OCELOT_DEFINE_NODE(ExternalSemaphoresWait, , CUDA_EXT_SEM_WAIT_NODE_PARAMS)
OCELOT_DEFINE_NODE(BatchMemOp, , CUDA_BATCH_MEM_OP_NODE_PARAMS)

#define OCELOT_DEFINE_EVENT_NODE(Kind, type)                                                       \
  CUresult cuGraphAddEvent##Kind##Node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, \
                                       size_t count, CUevent event) {                              \
    Generic p = eventNode(type, event);                                                            \
    return cuGraphAddNode(node, graph, after, count, &p);                                          \
  }                                                                                                \
  CUresult cuGraphEvent##Kind##NodeGetEvent(CUgraphNode node, CUevent* event) {                    \
    return graphCall([&] {                                                                         \
      store(deref(event), actionAs<Kind##Operation>(nodeOf(node)->action()).event->handle());      \
    });                                                                                            \
  }                                                                                                \
  CUresult cuGraphEvent##Kind##NodeSetEvent(CUgraphNode node, CUevent event) {                     \
    Generic p = eventNode(type, event);                                                            \
    return cuGraphNodeSetParams(node, &p);                                                         \
  }                                                                                                \
  CUresult cuGraphExecEvent##Kind##NodeSetEvent(CUgraphExec graph, CUgraphNode node,               \
                                                CUevent event) {                                   \
    Generic p = eventNode(type, event);                                                            \
    return cuGraphExecNodeSetParams(graph, node, &p);                                              \
  }

OCELOT_DEFINE_EVENT_NODE(Record, CU_GRAPH_NODE_TYPE_EVENT_RECORD)
OCELOT_DEFINE_EVENT_NODE(Wait, CU_GRAPH_NODE_TYPE_WAIT_EVENT)

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                             size_t count) {
  Generic p{.type = CU_GRAPH_NODE_TYPE_EMPTY};
  return cuGraphAddNode(node, graph, after, count, &p);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                  size_t count, CUgraph child) {
  Generic p = childNode(child);
  return cuGraphAddNode(node, graph, after, count, &p);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return graphCall(
      [&] { store(deref(child), actionAs<ChildAction>(nodeOf(node)->action()).graph->handle()); });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec graph, CUgraphNode node, CUgraph child) {
  Generic p = childNode(child);
  return cuGraphExecNodeSetParams(graph, node, &p);
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* parameters) {
  return driverCall([&] {
    Generic p{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
              .alloc = std::bit_cast<CUDA_MEM_ALLOC_NODE_PARAMS_v2>(deref(parameters))};
    check(cuGraphAddNode(node, graph, after, count, &p));
    parameters->dptr = p.alloc.dptr;
  });
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* parameters) {
  return readNode(node, parameters);
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                               size_t count, CUdeviceptr address) {
  Generic p{.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}};
  return cuGraphAddNode(node, graph, after, count, &p);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return graphCall(
      [&] { deref(address) = actionAs<FreeAction>(nodeOf(node)->action()).allocation->address(); });
}

}  // extern "C"
