#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocelot/executive/device.h"

/// The back end for real GPUs, over NVIDIA's driver. This header is all that other folders use.
namespace ocelot::nvidia {

struct Settings {
  /// Of the driver's library; empty to look for it.
  std::string driverPath;
  /// Where the PTX that the driver is given is also written, unless it is empty.
  std::string dumpFolder;
};

/// Loads the driver, and gives the GPUs that it shows: at least one. Throws `Status::NoDevice` with
/// the cause.
std::vector<std::shared_ptr<executive::Adapter>> findGpus(const Settings& settings);

bool isGpu(const executive::Device& device);

struct GraphNode {
  /// None for a node that only joins others.
  std::optional<executive::Command> command;
  /// Indices of earlier nodes.
  std::vector<size_t> dependencies;
};

/// A graph that the driver launches as a whole.
class CompiledGraph {
 public:
  virtual ~CompiledGraph() = default;

  /// Says whether it could: the queue must be one of the device's own.
  virtual bool launch(executive::Queue& queue) const = 0;
};

/// For the device of `queue`. Null unless that is a GPU, and the nodes are its launches, and copies
/// and fills without pageable memory.
std::shared_ptr<const CompiledGraph> compileGraph(const executive::Queue& queue,
                                                  std::vector<GraphNode> nodes);

/// The kernels in the machine code that an image has for this compute capability.
std::vector<std::string> machineCodeKernels(const void* image, unsigned capability);

}  // namespace ocelot::nvidia
