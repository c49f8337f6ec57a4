// Stream capture.

#include "ocelot/runtime/graph/capture.h"
#include "ocelot/cuda/driver/graph_api.h"

using namespace ocelot::cuda;
using namespace ocelot::runtime;

namespace {

CaptureMode modeOf(CUstreamCaptureMode mode) {
  require(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED);
  return static_cast<CaptureMode>(mode);
}

template <typename T>
void setIfAsked(T* result, std::type_identity_t<T> value) {
  if (result) {
    *result = value;
  }
}

}  // namespace

extern "C" {

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  return driverCall([&] { beginCapture(*streamOf(stream), modeOf(mode)); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph,
                                     const CUgraphNode* dependencies, const CUgraphEdgeData* data,
                                     size_t count, CUstreamCaptureMode mode) {
  return driverCall([&] {
    beginCapture(*streamOf(stream), modeOf(mode), graphOf(graph),
                 linksOf(dependencies, data, count));
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return driverCall([&] {
    setIfAsked(graph, nullptr);
    setIfAsked(graph, reinterpret_cast<CUgraph>(endCapture(*streamOf(stream))));
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return driverCall(
      [&] { *mode = static_cast<CUstreamCaptureMode>(exchangeCaptureMode(modeOf(deref(mode)))); });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** dependencies,
                                   const CUgraphEdgeData** data, size_t* count) {
  return driverCall([&] {
    require(status && (dependencies || !data));
    const CaptureInfo info = captureInfo(*streamOf(stream));
    for (const EdgeData& edge : info.edges) {
      require(data || !dependencies || edge == EdgeData{}, Status::LossyQuery);
    }
    *status = static_cast<CUstreamCaptureStatus>(info.status);
    setIfAsked(id, info.id);
    setIfAsked(graph, reinterpret_cast<CUgraph>(info.graph));
    setIfAsked(dependencies, reinterpret_cast<const CUgraphNode*>(info.nodes.data()));
    setIfAsked(data, reinterpret_cast<const CUgraphEdgeData*>(info.edges.data()));
    setIfAsked(count, info.nodes.size());
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return cuStreamGetCaptureInfo(stream, status, nullptr);
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream stream, CUgraphNode* dependencies,
                                              const CUgraphEdgeData* data, size_t count,
                                              unsigned flags) {
  return driverCall([&] {
    require(flags <= CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    updateCaptureDependencies(*streamOf(stream), linksOf(dependencies, data, count), flags != 0);
  });
}

// Older revisions.
CUresult cuStreamBeginCapture(CUstream stream) {
  return cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}
CUresult cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}
CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** dependencies,
                                   size_t* count) {
  return cuStreamGetCaptureInfo_v3(stream, status, id, graph, dependencies, nullptr, count);
}
CUresult cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* dependencies, size_t count,
                                           unsigned flags) {
  return cuStreamUpdateCaptureDependencies_v2(stream, dependencies, nullptr, count, flags);
}

}  // extern "C"
