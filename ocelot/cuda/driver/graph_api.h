#pragma once

#include "ocelot/cuda/driver/api.h"
#include "ocelot/runtime/graph/graph.h"
#include "ocelot/runtime/sharing/semaphore.h"

/// What the driver's functions for graphs and captures share.
namespace ocelot::cuda {

/// The body of a driver function that reads or changes a graph.
template <typename Body>
CUresult graphCall(const Body& body) noexcept {
  return driverCall([&] {
    const auto lock = runtime::lockGraphs();
    return body();
  });
}

/// For graphs and all that belongs to them, a bad handle is an invalid value.
template <typename T>
std::shared_ptr<T> graphObject(const void* handle) {
  return runtime::find<T>(handleOf(handle), Status::InvalidValue);
}

inline auto graphOf(CUgraph graph) { return graphObject<runtime::Graph>(graph); }
inline auto nodeOf(CUgraphNode node) { return graphObject<runtime::Node>(node); }

/// `data` may be null.
std::vector<runtime::Link> linksOf(const CUgraphNode* nodes, const CUgraphEdgeData* data,
                                   size_t count);

/// The action that `parameters` give a node that has the action `present`, or a new one. A child
/// graph is the program's own, not a clone. Memory and conditional nodes are refused, since only
/// adding a node can make them.
runtime::Action actionFor(const CUgraphNodeParams& parameters,
                          const runtime::Action* present = nullptr);

/// From the arrays of a signal or a wait.
template <typename Parameters>
std::vector<runtime::SemaphoreValue> semaphoreValues(const CUexternalSemaphore* semaphores,
                                                     const Parameters* parameters, unsigned count) {
  require(count == 0 || (semaphores && parameters));
  std::vector<runtime::SemaphoreValue> values;
  for (unsigned i = 0; i < count; ++i) {
    require(parameters[i].flags == 0);
    values.push_back(
        {objectOf<runtime::Semaphore>(semaphores[i]), parameters[i].params.fence.value});
  }
  return values;
}

}  // namespace ocelot::cuda
