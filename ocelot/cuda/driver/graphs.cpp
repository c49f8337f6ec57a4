// Graphs as a whole: their edges, clones, user objects and memory.

#include <bit>
#include <fstream>

#include "ocelot/cuda/driver/graph_api.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/graph/dot.h"
#include "ocelot/runtime/graph/graph_memory.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

std::vector<Link> ocelot::cuda::linksOf(const CUgraphNode* nodes, const CUgraphEdgeData* data,
                                        size_t count) {
  require(nodes || count == 0);
  std::vector<Link> links;
  for (size_t i = 0; i < count; ++i) {
    links.push_back({handleOf(nodes[i]), data ? std::bit_cast<EdgeData>(data[i]) : EdgeData{}});
  }
  return links;
}

namespace {

/// With no array it gives the count. Otherwise it fills the array, with nulls after the last link.
void listLinks(std::span<const Link> links, CUgraphNode* nodes, CUgraphEdgeData* data,
               size_t* count) {
  require(count && (nodes || !data));
  for (size_t i = 0; nodes && i < *count; ++i) {
    const Link link = i < links.size() ? links[i] : Link{};
    require(data || link.data == EdgeData{}, Status::LossyQuery);
    store(nodes[i], link.node);
    if (data) {
      data[i] = std::bit_cast<CUgraphEdgeData>(link.data);
    }
  }
  *count = nodes ? std::min(*count, links.size()) : links.size();
}

CUresult listNodes(CUgraph graph, bool rootsOnly, CUgraphNode* nodes, size_t* count) {
  return graphCall([&] {
    std::vector<Link> found;
    for (const auto& node : graphOf(graph)->nodes()) {
      if (!rootsOnly || node->dependencies().empty()) {
        found.push_back({node->handle()});
      }
    }
    listLinks(found, nodes, nullptr, count);
  });
}

Graph::Edges edgesOf(const CUgraphNode* from, const CUgraphNode* to, const CUgraphEdgeData* data,
                     size_t count) {
  require(to || count == 0);
  Graph::Edges edges;
  for (const Link& link : linksOf(from, data, count)) {
    edges.emplace_back(link, handleOf(to[edges.size()]));
  }
  return edges;
}

unsigned referenceCount(unsigned count) {
  require(count != 0 && count <= INT32_MAX);
  return count;
}

/// Throws for an attribute that is no high-water mark.
uint64_t GraphMemory::Usage::* markOf(CUgraphMem_attribute attribute) {
  require(attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
          attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ? &GraphMemory::Usage::usedHigh
                                                      : &GraphMemory::Usage::reservedHigh;
}

}  // namespace

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return graphCall([&] {
    require(graph && flags == 0);
    store(*graph, Graph::create()->handle());
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return graphCall([&] {
    const auto doomed = graphOf(graph);
    require(doomed->parent() == nullptr);
    require(!isBeingCaptured(*doomed), Status::IllegalState);
    doomed->destroy();
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph original) {
  return graphCall([&] {
    require(clone != nullptr);
    store(*clone, graphOf(original)->clone()->handle());
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone) {
  return graphCall(
      [&] { store(deref(node), graphOf(clone)->cloneOf(handleOf(original)).handle()); });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return listNodes(graph, false, nodes, count);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return listNodes(graph, true, nodes, count);
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, size_t* count) {
  return graphCall([&] {
    require((from == nullptr) == (to == nullptr));
    std::vector<Link> sources;
    std::vector<Link> targets;
    for (const auto& node : graphOf(graph)->nodes()) {
      for (const Link& dependency : node->dependencies()) {
        sources.push_back(dependency);
        targets.push_back({node->handle()});
      }
    }
    size_t room = to ? deref(count) : 0;
    listLinks(targets, to, nullptr, &room);
    listLinks(sources, from, data, count);
  });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                       size_t* count) {
  return graphCall([&] { listLinks(nodeOf(node)->dependencies(), nodes, data, count); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes,
                                         CUgraphEdgeData* data, size_t* count) {
  return graphCall([&] { listLinks(nodeOf(node)->dependents(), nodes, data, count); });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return graphCall([&] { graphOf(graph)->connect(edgesOf(from, to, data, count)); });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* data, size_t count) {
  return graphCall([&] { graphOf(graph)->disconnect(edgesOf(from, to, data, count)); });
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
  return graphCall([&] {
    const auto doomed = nodeOf(node);
    doomed->graph().remove(*doomed);
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return graphCall(
      [&] { deref(type) = static_cast<CUgraphNodeType>(nodeOf(node)->action().index()); });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                        CUcontext context, unsigned value, unsigned flags) {
  return graphCall([&] {
    require(handle && flags <= CU_GRAPH_COND_ASSIGN_DEFAULT);
    *handle = graphOf(graph)->createCondition(*contextOf(context), value, flags != 0);
  });
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags) {
  return graphCall([&] {
    const std::string text =
        toDot(*graphOf(graph), (flags & ~CU_GRAPH_DEBUG_DOT_FLAGS_RUNTIME_TYPES) != 0);
    if (!(std::ofstream(&deref(path)) << text << std::flush)) {
      fail(Status::OperatingSystem, std::string("cannot write a graph to ") + path);
    }
  });
}

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destructor, unsigned count,
                            unsigned flags) {
  return driverCall([&] {
    require(object && destructor && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    store(*object, publish(std::make_shared<UserObject>(destructor, data, referenceCount(count))));
  });
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  return driverCall([&] { graphObject<UserObject>(object)->retain(referenceCount(count)); });
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return driverCall(
      [&] { require(graphObject<UserObject>(object)->release(referenceCount(count))); });
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject handle, unsigned count,
                                 unsigned flags) {
  return graphCall([&] {
    require(flags <= CU_GRAPH_USER_OBJECT_MOVE);
    const auto object = graphObject<UserObject>(handle);
    UserObjectReferences references = graphOf(graph)->userObjects;
    references.retain(object, referenceCount(count));
    require(flags != CU_GRAPH_USER_OBJECT_MOVE || object->release(count));
    graphOf(graph)->userObjects = std::move(references);
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return graphCall([&] {
    graphOf(graph)->userObjects.release(*graphObject<UserObject>(object), referenceCount(count));
  });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return driverCall([&] {
    const GraphMemory::Usage usage = GraphMemory::usage(deviceOf(device).ordinal());
    const bool current = attribute == CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT ||
                         attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT;
    deref(static_cast<uint64_t*>(value)) = current ? usage.resident : usage.*markOf(attribute);
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return driverCall([&] {
    require(deref(static_cast<uint64_t*>(value)) == 0);
    GraphMemory::resetHigh(deviceOf(device).ordinal(), markOf(attribute));
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return driverCall([&] { GraphMemory::trim(deviceOf(device).ordinal()); });
}

// Older revisions, without edge data.
CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}
CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}
CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}
CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                size_t count) {
  return cuGraphAddDependencies_v2(graph, from, to, nullptr, count);
}
CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   size_t count) {
  return cuGraphRemoveDependencies_v2(graph, from, to, nullptr, count);
}

}  // extern "C"
