// Adding and changing nodes by their generic parameters, and the attributes of kernel nodes.

#include <algorithm>
#include <bit>

#include "ocelot/cuda/driver/graph_api.h"
#include "ocelot/runtime/event.h"
#include "ocelot/runtime/graph/graph_memory.h"
#include "ocelot/runtime/launch.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

using ocelot::executive::FillCommand;

namespace {

std::shared_ptr<Context> contextOf(const Function& function) {
  const auto open = Context::all();
  const auto found = std::ranges::find(open, function.contextId(), &Context::id);
  require(found != open.end(), Status::ContextIsDestroyed);
  return *found;
}

/// The attributes of `present` stay.
KernelAction kernelAction(const CUDA_KERNEL_NODE_PARAMS_v3& p, const KernelAction* present) {
  const Handle named = p.func ? handleOf(p.func) : handleOf(p.kern);
  require(named != 0);
  auto function = tryFind<Function>(named);
  if (!function) {
    function = Function::resolve(named, *ocelot::cuda::contextOf(p.func ? nullptr : p.ctx));
  }
  LaunchShape shape{.grid = {p.gridDimX, p.gridDimY, p.gridDimZ},
                    .block = {p.blockDimX, p.blockDimY, p.blockDimZ},
                    .dynamicSharedBytes = p.sharedMemBytes};
  if (present) {
    shape.cooperative = present->launch.shape.cooperative;
    if (!clusterOf(*present->launch.function, {})) {
      shape.cluster = present->launch.shape.cluster;
    }
  }
  KernelAction action{makeLaunch(function, shape, argumentsOf(p.kernelParams, p.extra)),
                      contextOf(*function), present ? present->hints : Stream::Hints{}};
  action.launch.named = named;
  return action;
}

CopyAction copyAction(const CUDA_MEMCPY3D& box) {
  const Extent extent = {box.WidthInBytes, box.Height, box.Depth};
  require(!extent.empty());
  const auto [destination, source] = placesOf(box);
  return {makeCopy(destination, source, extent), box};
}

FillCommand fillAction(const CUDA_MEMSET_NODE_PARAMS_v2& p) {
  require(p.elementSize == 1 || p.elementSize == 2 || p.elementSize == 4);
  require(p.width != 0 && p.height != 0 && p.width <= SIZE_MAX / p.elementSize);
  return makeFill({.base = p.dst, .pitch = p.height == 1 ? 0 : p.pitch},
                  {p.width * p.elementSize, p.height}, p.value, p.elementSize);
}

WordsAction wordsAction(const CUDA_BATCH_MEM_OP_NODE_PARAMS_v2& p) {
  require(p.flags == 0);
  WordsAction action;
  for (const CUstreamBatchMemOpParams& entry : std::span(&deref(p.paramArray), p.count)) {
    const CUstreamBatchMemOpType kind = entry.operation;
    const bool wide =
        kind == CU_STREAM_MEM_OP_WAIT_VALUE_64 || kind == CU_STREAM_MEM_OP_WRITE_VALUE_64;
    const unsigned bytes = wide ? 8 : 4;
    if (kind == CU_STREAM_MEM_OP_WAIT_VALUE_32 || kind == CU_STREAM_MEM_OP_WAIT_VALUE_64) {
      const auto& wait = entry.waitValue;
      action.commands.emplace_back(
          makeWordWait(wait.address, wide ? wait.value64 : wait.value, bytes, wait.flags));
    } else if (kind == CU_STREAM_MEM_OP_WRITE_VALUE_32 || wide) {
      const auto& write = entry.writeValue;
      action.commands.emplace_back(
          makeWordWrite(write.address, wide ? write.value64 : write.value, bytes, write.flags));
    } else {
      require(kind == CU_STREAM_MEM_OP_BARRIER);
    }
  }
  return action;
}

AllocateAction allocateAction(const Graph& graph, std::span<const Link> dependencies,
                              const CUDA_MEM_ALLOC_NODE_PARAMS_v2& p) {
  require(p.poolProps.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
          p.poolProps.handleTypes == CU_MEM_HANDLE_TYPE_NONE &&
          (p.accessDescs || p.accessDescCount == 0));
  const std::vector<CUmemAccessDesc> grants(p.accessDescs, p.accessDescs + p.accessDescCount);
  for (const CUmemAccessDesc& grant : grants) {
    deviceOf(grant.location);
    protectionOf(grant.flags);
  }
  VisibleDevice& device = deviceOf(p.poolProps.location);
  const auto context = currentDevice() == device.ordinal() ? usableContext() : device.usePrimary();
  AllocateAction action = GraphMemory::makeAllocation(graph, dependencies, *context, p.bytesize);
  action.described = grants;
  return action;
}

ConditionalAction conditionalAction(const Graph& graph, const CUDA_CONDITIONAL_NODE_PARAMS& p) {
  require(static_cast<unsigned>(p.type) <= CU_GRAPH_COND_TYPE_SWITCH);
  return graph.makeConditional(p.handle, static_cast<ConditionalAction::Kind>(p.type), p.size);
}

/// As `actionFor`, but a child graph is one that the node may keep.
Action ownActionFor(const CUgraphNodeParams& parameters, const Action* present = nullptr) {
  Action action = actionFor(parameters, present);
  if (auto* child = std::get_if<ChildAction>(&action);
      child && parameters.graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE) {
    child->graph = child->graph->clone();
  }
  return action;
}

Action newActionFor(const Graph& graph, std::span<const Link> dependencies,
                    const CUgraphNodeParams& parameters) {
  switch (parameters.type) {
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return allocateAction(graph, dependencies, parameters.alloc);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return GraphMemory::makeFree(graph, parameters.free.dptr);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return conditionalAction(graph, parameters.conditional);
    default:
      return ownActionFor(parameters);
  }
}

void writeResults(Node& node, CUgraphNodeParams& parameters) {
  if (const auto* allocate = std::get_if<AllocateAction>(&node.action())) {
    parameters.alloc.dptr = allocate->allocation->address();
  } else if (const auto* conditional = std::get_if<ConditionalAction>(&node.action())) {
    auto& bodies = node.lentArrays.emplace<std::vector<CUgraph>>();
    for (const auto& body : conditional->bodies) {
      store(bodies.emplace_back(), body->handle());
    }
    parameters.conditional.phGraph_out = bodies.data();
  }
}

void checkHint(CUkernelNodeAttrID attribute) {
  constexpr std::array kHints = {CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
                                 CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                 CU_LAUNCH_ATTRIBUTE_PRIORITY,
                                 CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
                                 CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
                                 CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
                                 CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
                                 CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT};
  require(std::ranges::count(kHints, attribute) != 0);
}

/// Checks the launch again, since attributes change its shape.
void replaceKernel(Node& node, KernelAction kernel) {
  LaunchOperation& launch = kernel.launch;
  launch.shape =
      makeLaunch(launch.function, launch.shape, std::span<const std::byte>(launch.parameters))
          .shape;
  std::any lent = std::move(node.lentArrays);
  node.setAction(std::move(kernel));
  node.lentArrays = std::move(lent);
}

}  // namespace

Action ocelot::cuda::actionFor(const CUgraphNodeParams& parameters, const Action* present) {
  const CUgraphNodeParams& p = parameters;
  require(!present || present->index() == static_cast<size_t>(p.type));
  switch (p.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return kernelAction(p.kernel, std::get_if<KernelAction>(present));
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      require(p.memcpy.flags == 0);
      return copyAction(p.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fillAction(p.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      require(p.host.fn != nullptr);
      return CallOperation{p.host.fn, p.host.userData};
    case CU_GRAPH_NODE_TYPE_GRAPH:
      require(static_cast<unsigned>(p.graph.ownership) <= CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE);
      return ChildAction{graphOf(p.graph.graph)};
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return EmptyAction{};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return WaitOperation{graphObject<Event>(p.eventWait.event)};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return RecordOperation{graphObject<Event>(p.eventRecord.event)};
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
      return SignalOperation{semaphoreValues(p.extSemSignal.extSemArray, p.extSemSignal.paramsArray,
                                             p.extSemSignal.numExtSems)};
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      return AwaitOperation{semaphoreValues(p.extSemWait.extSemArray, p.extSemWait.paramsArray,
                                            p.extSemWait.numExtSems)};
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return wordsAction(p.memOp);
    default:
      fail(present ? Status::NotSupported : Status::InvalidValue);
  }
}

extern "C" {

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph handle, const CUgraphNode* dependencies,
                           const CUgraphEdgeData* data, size_t count,
                           CUgraphNodeParams* parameters) {
  return graphCall([&] {
    require(node && parameters);
    const auto graph = graphOf(handle);
    const std::vector<Link> links = linksOf(dependencies, data, count);
    Node& added = graph->add(newActionFor(*graph, links, *parameters), links);
    writeResults(added, *parameters);
    store(*node, added.handle());
  });
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                        size_t count, CUgraphNodeParams* parameters) {
  return cuGraphAddNode_v2(node, graph, dependencies, nullptr, count, parameters);
}

CUresult cuGraphNodeSetParams(CUgraphNode handle, CUgraphNodeParams* parameters) {
  return graphCall([&] {
    const auto node = nodeOf(handle);
    node->setAction(ownActionFor(deref(parameters), &node->action()));
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue* value) {
  return graphCall([&] {
    const auto& kernel = actionAs<KernelAction>(nodeOf(node)->action());
    deref(value) = {};
    if (attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      value->cooperative = kernel.launch.shape.cooperative ? 1 : 0;
    } else if (attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      const Dim3 cluster = kernel.launch.shape.cluster.value_or(Dim3{0, 0, 0});
      value->clusterDim = {cluster.x, cluster.y, cluster.z};
    } else {
      checkHint(attribute);
      if (const auto hint = kernel.hints.find(attribute); hint != kernel.hints.end()) {
        *value = std::bit_cast<CUkernelNodeAttrValue>(hint->second);
      }
    }
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode handle, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value) {
  return graphCall([&] {
    const auto node = nodeOf(handle);
    KernelAction kernel = actionAs<KernelAction>(node->action());
    require(value != nullptr);
    if (attribute == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) {
      kernel.launch.shape.cooperative = value->cooperative != 0;
    } else if (attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
      const auto [x, y, z] = value->clusterDim;
      kernel.launch.shape.cluster = (x | y | z) != 0 ? std::optional(Dim3{x, y, z}) : std::nullopt;
    } else if (attribute == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE &&
               value->deviceUpdatableKernelNode.deviceUpdatable != 0) {
      fail(reportUnsupported("a device-updatable kernel node"));
    } else {
      checkHint(attribute);
      kernel.hints[attribute] = std::bit_cast<Stream::Hints::mapped_type>(*value);
    }
    replaceKernel(*node, std::move(kernel));
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return graphCall([&] {
    const auto& source = actionAs<KernelAction>(nodeOf(from)->action());
    KernelAction kernel = actionAs<KernelAction>(nodeOf(to)->action());
    kernel.hints = source.hints;
    kernel.launch.shape.cooperative = source.launch.shape.cooperative;
    kernel.launch.shape.cluster = source.launch.shape.cluster;
    replaceKernel(*nodeOf(to), std::move(kernel));
  });
}

}  // extern "C"
