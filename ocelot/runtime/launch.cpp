#include "ocelot/runtime/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ocelot/executive/occupancy.h"
#include "ocelot/runtime/context.h"
#include "ocelot/runtime/graph/capture.h"
#include "ocelot/runtime/platform.h"
#include "ocelot/trace/source.h"

namespace ocelot::runtime {
namespace {

using executive::DeviceAttribute;

constexpr unsigned kMostClusterBlocks = 16;

std::string shapeText(Dim3 size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

[[noreturn]] void refuse(const Function& function, const std::string& cause,
                         Status status = Status::InvalidValue) {
  fail(status, fmt::format("cannot launch {}: {}", trace::demangle(function.info().name), cause));
}

/// `firstLimit` is followed by the attributes for y and z.
void checkDimensions(const Function& function, const char* what, Dim3 size,
                     DeviceAttribute firstLimit) {
  const int* limits = &function.deviceProperties().attributes[static_cast<size_t>(firstLimit)];
  const Dim3 most{static_cast<uint32_t>(limits[0]), static_cast<uint32_t>(limits[1]),
                  static_cast<uint32_t>(limits[2])};
  if (size.x == 0 || size.y == 0 || size.z == 0) {
    refuse(function, fmt::format("the {} of {} is empty", what, shapeText(size)));
  }
  if (size.x > most.x || size.y > most.y || size.z > most.z) {
    refuse(function, fmt::format("the {} of {} exceeds the limit of {}", what, shapeText(size),
                                 shapeText(most)));
  }
}

void checkBlock(const Function& function, const LaunchShape& shape) {
  checkDimensions(function, "block", shape.block, DeviceAttribute::MaxBlockDimX);
  // A GPU itself refuses a block that it lacks the registers for, with another error.
  const uint64_t most = maxThreadsPerBlock(function.info(), function.deviceProperties());
  if (shape.block.count() > most) {
    refuse(function, fmt::format("the block of {} has more than the {} threads that it allows",
                                 shapeText(shape.block), most));
  }
  if (const auto& threads = function.info().tuning.requiredThreads) {
    const Dim3 required{(*threads)[0], (*threads)[1], (*threads)[2]};
    if (shape.block != required) {
      refuse(function, fmt::format("it requires a block of {}, not {}", shapeText(required),
                                   shapeText(shape.block)));
    }
  }
  const int allowed = function.options().maxDynamicSharedBytes;
  if (shape.dynamicSharedBytes > static_cast<uint64_t>(allowed)) {
    refuse(function, fmt::format("{} bytes of dynamic shared memory exceed its limit of {} "
                                 "(cudaFuncAttributeMaxDynamicSharedMemorySize)",
                                 shape.dynamicSharedBytes, allowed));
  }
}

void checkCluster(const Function& function, const LaunchShape& shape) {
  const auto refuseCluster = [&](const std::string& cause) {
    refuse(function, cause, Status::InvalidClusterSize);
  };
  if (!shape.cluster) {
    if (function.info().tuning.explicitCluster) {
      refuseCluster("it needs a cluster size, and none is given");
    }
    return;
  }
  const Dim3 cluster = *shape.cluster;
  if (const auto required = clusterOf(function, {}); required && cluster != *required) {
    refuseCluster(fmt::format("it requires a cluster of {}, not {}", shapeText(*required),
                              shapeText(cluster)));
  }
  const unsigned most = maxClusterBlocks(function);
  if (cluster.count() == 0 || std::max({cluster.x, cluster.y, cluster.z}) > most ||
      cluster.count() > most) {
    refuseCluster(fmt::format("a cluster has 1 to {} blocks, not {}", most, shapeText(cluster)));
  }
  if (shape.grid.x % cluster.x != 0 || shape.grid.y % cluster.y != 0 ||
      shape.grid.z % cluster.z != 0) {
    refuseCluster(fmt::format("the grid of {} is not a multiple of the cluster of {}",
                              shapeText(shape.grid), shapeText(cluster)));
  }
}

void checkResidency(const Function& function, const LaunchShape& shape) {
  const int resident = blocksPerDevice(function, shape.block.count(), shape.dynamicSharedBytes);
  if (shape.grid.count() > static_cast<uint64_t>(resident)) {
    refuse(function,
           fmt::format("a cooperative grid of {} blocks exceeds the {} that the device holds "
                       "(see --multiprocessors)",
                       shape.grid.count(), resident),
           Status::CooperativeLaunchTooLarge);
  }
}

std::vector<std::byte> packArguments(const Function& function, Arguments arguments) {
  const executive::FunctionInfo& info = function.info();
  std::vector<std::byte> packed(info.resources.parameterBytes);
  if (const auto* buffer = std::get_if<std::span<const std::byte>>(&arguments)) {
    if (buffer->size() > packed.size()) {
      refuse(function,
             fmt::format("it takes {} bytes of arguments, not {}", packed.size(), buffer->size()),
             Status::LaunchOutOfResources);
    }
    std::ranges::copy(*buffer, packed.begin());
    return packed;
  }
  void* const* addresses = std::get<void* const*>(arguments);
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    if (!addresses || !addresses[i]) {
      refuse(function, fmt::format("argument {} is missing", i));
    }
    std::memcpy(packed.data() + info.parameters[i].offset, addresses[i], info.parameters[i].bytes);
  }
  return packed;
}

}  // namespace

LaunchOperation makeLaunch(std::shared_ptr<const Function> function, LaunchShape shape,
                           Arguments arguments) {
  checkDimensions(*function, "grid", shape.grid, DeviceAttribute::MaxGridDimX);
  checkBlock(*function, shape);
  shape.cluster = clusterOf(*function, shape);
  checkCluster(*function, shape);
  if (shape.cooperative) {
    checkResidency(*function, shape);
  }
  std::vector<std::byte> parameters = packArguments(*function, arguments);
  return {std::move(function), shape, std::move(parameters)};
}

void launch(Handle function, const LaunchShape& shape, Arguments arguments, Handle stream) {
  const auto target = Stream::resolve(stream);
  LaunchOperation operation;
  try {
    auto resolved = Function::resolve(function, target->context());
    if (resolved->contextId() != target->context().id()) {
      refuse(*resolved, "the stream belongs to another context", Status::InvalidHandle);
    }
    operation = makeLaunch(std::move(resolved), shape, arguments);
  } catch (const StatusError&) {
    invalidateCapture(*target);
    throw;
  }
  operation.named = function;
  const bool asynchronous = Platform::get().configuration().asynchronousLaunches;
  target->enqueue(std::move(operation), asynchronous ? Completion::Queued : Completion::Ended);
}

int blocksPerMultiprocessor(const Function& function, uint64_t threads,
                            uint64_t dynamicSharedBytes) {
  require(threads != 0);
  if (dynamicSharedBytes > static_cast<uint64_t>(function.options().maxDynamicSharedBytes)) {
    return 0;
  }
  const LaunchShape shape{.block = {static_cast<uint32_t>(std::min<uint64_t>(threads, INT32_MAX))},
                          .dynamicSharedBytes = dynamicSharedBytes};
  if (const std::optional<int> known = function.code()->residentBlocks(shape)) return *known;
  return residentBlocks(function.info(), function.deviceProperties(), threads, dynamicSharedBytes);
}

int blocksPerDevice(const Function& function, uint64_t threads, uint64_t dynamicSharedBytes) {
  return blocksPerMultiprocessor(function, threads, dynamicSharedBytes) *
         function.deviceProperties()[DeviceAttribute::MultiprocessorCount];
}

unsigned maxClusterBlocks(const Function& function) {
  const unsigned most = function.options().nonPortableClusters ? kMostClusterBlocks
                                                               : executive::kPortableClusterBlocks;
  return std::min(most, function.info().tuning.maxClusterRank.value_or(most));
}

std::optional<Dim3> clusterOf(const Function& function, const LaunchShape& shape) {
  const std::array<int, 3> required = function.options().requiredCluster;
  if (shape.cluster || required == std::array<int, 3>{}) {
    return shape.cluster;
  }
  return Dim3{static_cast<uint32_t>(required[0]), static_cast<uint32_t>(required[1]),
              static_cast<uint32_t>(required[2])};
}

}  // namespace ocelot::runtime
