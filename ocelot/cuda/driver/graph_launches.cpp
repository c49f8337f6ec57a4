// Executable graphs: instantiation, launches and updates.

#include <cstdio>

#include "ocelot/cuda/driver/graph_api.h"
#include "ocelot/runtime/graph/executable_graph.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

auto executableOf(CUgraphExec graph) { return graphObject<ExecutableGraph>(graph); }

/// Priorities are accepted, and as on a GPU not reported back.
CUgraphExec instantiate(CUgraph graph, uint64_t flags) {
  constexpr uint64_t kKept = ExecutableGraph::FreeOnLaunch | ExecutableGraph::DeviceLaunch;
  require((flags & ~(kKept | CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY)) == 0 &&
          (flags & kKept) != kKept);
  return reinterpret_cast<CUgraphExec>(
      ExecutableGraph::instantiate(*graphOf(graph), usableContext(), flags & kKept)->handle());
}

}  // namespace

extern "C" {

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  return graphCall([&] {
    require(executable != nullptr);
    *executable = instantiate(graph, flags);
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return graphCall([&] {
    require(executable && parameters);
    parameters->hErrNode_out = nullptr;
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    const uint64_t upload = parameters->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
    if (upload != 0) {
      streamOf(parameters->hUploadStream);
    }
    try {
      *executable = instantiate(graph, parameters->flags - upload);
    } catch (const InstantiationError& error) {
      store(parameters->hErrNode_out, error.node);
      parameters->result_out = static_cast<CUgraphInstantiateResult>(error.cause);
      throw;
    }
    parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  });
}

CUresult cuGraphInstantiate_v2(CUgraphExec* executable, CUgraph graph, CUgraphNode* errorNode,
                               char* log, size_t logBytes) {
  return graphCall([&] {
    require(executable != nullptr);
    const auto report = [&](Handle node, const char* text) {
      if (errorNode) {
        store(*errorNode, node);
      }
      static_cast<void>(std::snprintf(log, log ? logBytes : 0, "%s", text));
    };
    report(0, "");
    try {
      *executable = instantiate(graph, 0);
    } catch (const InstantiationError& error) {
      report(error.node, error.what());
      throw;
    }
  });
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
  return driverCall([&] { withdraw(*executableOf(graph)); });
}

CUresult cuGraphExecGetFlags(CUgraphExec graph, cuuint64_t* flags) {
  return driverCall([&] { deref(flags) = executableOf(graph)->flags(); });
}

/// An executable graph is where it will run already.
CUresult cuGraphUpload(CUgraphExec graph, CUstream stream) {
  return driverCall([&] {
    executableOf(graph);
    streamOf(stream);
  });
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  return driverCall([&] { executableOf(graph)->launch(*streamOf(stream)); });
}

CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph,
                              CUgraphExecUpdateResultInfo* info) {
  return graphCall([&] {
    deref(info) = {CU_GRAPH_EXEC_UPDATE_ERROR};
    if (const auto failure = executableOf(executable)->update(*graphOf(graph))) {
      info->result = static_cast<CUgraphExecUpdateResult>(failure->cause);
      store(info->errorNode, failure->node);
      store(info->errorFromNode, failure->dependency);
      fail(Status::GraphUpdateFailed);
    }
    info->result = CU_GRAPH_EXEC_UPDATE_SUCCESS;
  });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                  CUgraphNodeParams* parameters) {
  return graphCall([&] {
    executableOf(graph)->updateNode(handleOf(node), [&](const Action& present) {
      return actionFor(deref(parameters), &present);
    });
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec graph, CUgraphNode node, unsigned enabled) {
  return driverCall([&] { executableOf(graph)->setEnabled(handleOf(node), enabled != 0); });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec graph, CUgraphNode node, unsigned* enabled) {
  return driverCall(
      [&] { deref(enabled) = executableOf(graph)->isEnabled(handleOf(node)) ? 1 : 0; });
}

// Older revisions.
CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, CUgraphNode* errorNode,
                            char* log, size_t logBytes) {
  return cuGraphInstantiate_v2(executable, graph, errorNode, log, logBytes);
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode* errorNode,
                           CUgraphExecUpdateResult* result) {
  CUgraphExecUpdateResultInfo info{CU_GRAPH_EXEC_UPDATE_ERROR};
  const CUresult error = cuGraphExecUpdate_v2(executable, graph, &info);
  if (errorNode) {
    *errorNode = info.errorNode;
  }
  if (result) {
    *result = info.result;
  }
  return error;
}

}  // extern "C"
