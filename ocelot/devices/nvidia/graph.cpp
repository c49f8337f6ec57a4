// The driver's graphs, made by capturing the calls that a queue would make.

#include <algorithm>

#include "ocelot/devices/nvidia/function.h"
#include "ocelot/devices/nvidia/memory.h"
#include "ocelot/devices/nvidia/queue.h"
#include "ocelot/devices/nvidia/transfers.h"

namespace ocelot::nvidia {
namespace {

using executive::CopyCommand;
using executive::FillCommand;
using executive::GraphNode;
using executive::LaunchCommand;

bool canRecord(const GraphNode& node) {
  if (!node.command) return true;
  if (const auto* copy = std::get_if<CopyCommand>(&*node.command)) {
    return isKnownToDriver(copy->destination) && isKnownToDriver(copy->source);
  }
  const auto* fill = std::get_if<FillCommand>(&*node.command);
  return fill ? isKnownToDriver(fill->destination)
              : std::holds_alternative<LaunchCommand>(*node.command);
}

void enqueue(const GpuDevice& device, executive::Command& command, CUstream stream) {
  if (auto* launch = std::get_if<LaunchCommand>(&command)) {
    dynamic_cast<const GpuFunction&>(*launch->function).launch(*launch, stream);
  } else if (const auto* copy = std::get_if<CopyCommand>(&command)) {
    enqueueCopy(device, *copy, stream);
  } else {
    enqueueFill(device, std::get<FillCommand>(command), stream);
  }
}

/// `stream` is being captured.
void record(const GpuDevice& device, std::vector<GraphNode>& nodes, CUstream stream) {
  // For each node, those of the driver's that end it.
  std::vector<std::vector<CUgraphNode>> ends;
  for (GraphNode& node : nodes) {
    std::vector<CUgraphNode> before;
    for (const size_t dependency : node.dependencies) {
      before.insert(before.end(), ends[dependency].begin(), ends[dependency].end());
    }
    std::ranges::sort(before);
    before.erase(std::unique(before.begin(), before.end()), before.end());
    if (node.command) {
      checkResult(driver.StreamUpdateCaptureDependencies(stream, before.data(), before.size(),
                                                         CU_STREAM_SET_CAPTURE_DEPENDENCIES));
      enqueue(device, *node.command, stream);
      CUstreamCaptureStatus status = {};
      const CUgraphNode* last = nullptr;
      size_t count = 0;
      checkResult(driver.StreamGetCaptureInfo(stream, &status, nullptr, nullptr, &last, &count));
      before.assign(last, last + count);
    }
    ends.push_back(std::move(before));
  }
}

class GpuGraph final : public executive::CompiledGraph {
 public:
  GpuGraph(std::shared_ptr<GpuDevice> device, CUgraphExec handle, std::vector<GraphNode> nodes)
      : device_(std::move(device)), handle_(handle), nodes_(std::move(nodes)) {}
  GpuGraph(const GpuGraph&) = delete;
  ~GpuGraph() override {
    device_->retire([handle = handle_] { driver.GraphExecDestroy(handle); });
  }

  bool launch(executive::Queue& queue) const override {
    const auto [device, track] = partsOf(queue);
    if (device != device_) return false;
    device->enter();
    device->check(driver.GraphLaunch(handle_, track->stream), "launch a graph");
    ++track->submitted;
    return true;
  }

 private:
  std::shared_ptr<GpuDevice> device_;
  CUgraphExec handle_;
  /// They keep its kernels and memory alive.
  std::vector<GraphNode> nodes_;
};

}  // namespace

std::shared_ptr<const executive::CompiledGraph> GpuDevice::compileGraph(
    const executive::Queue& queue, std::vector<GraphNode>&& nodes) {
  if (partsOf(queue).device.get() != this || !std::ranges::all_of(nodes, canRecord)) return nullptr;
  const std::shared_ptr<Track> track = openTrack(0);
  if (driver.StreamBeginCapture(track->stream, CU_STREAM_CAPTURE_MODE_RELAXED) != CUDA_SUCCESS) {
    return nullptr;
  }
  bool isWhole = true;
  try {
    record(*this, nodes, track->stream);
  } catch (const executive::StatusError&) {
    // If the cause is the program's, launching the nodes one by one reports it.
    isWhole = false;
  }
  CUgraph graph = nullptr;
  CUgraphExec handle = nullptr;
  isWhole &= driver.StreamEndCapture(track->stream, &graph) == CUDA_SUCCESS;
  isWhole = isWhole && driver.GraphInstantiateWithFlags(&handle, graph, 0) == CUDA_SUCCESS;
  if (graph) driver.GraphDestroy(graph);
  return isWhole ? std::make_shared<GpuGraph>(shared_from_this(), handle, std::move(nodes))
                 : nullptr;
}

}  // namespace ocelot::nvidia
