#pragma once

#include <span>
#include <variant>

#include "ocelot/runtime/module.h"
#include "ocelot/runtime/stream.h"

namespace ocelot::runtime {

using executive::Dim3;
using executive::LaunchShape;

/// The address of each argument, or all of them laid out in one buffer.
using Arguments = std::variant<void* const*, std::span<const std::byte>>;

/// Checks a launch against the limits of the device and the function, and copies its arguments.
LaunchOperation makeLaunch(std::shared_ptr<const Function> function, LaunchShape shape,
                           Arguments arguments);

/// Makes a launch and enqueues it. `function` is as for `Function::resolve`.
void launch(Handle function, const LaunchShape& shape, Arguments arguments, Handle stream);

/// How many such blocks a multiprocessor holds at once.
int blocksPerMultiprocessor(const Function& function, uint64_t threads,
                            uint64_t dynamicSharedBytes);
/// The same for the whole device.
int blocksPerDevice(const Function& function, uint64_t threads, uint64_t dynamicSharedBytes);

/// The most blocks that a cluster of the function may have.
unsigned maxClusterBlocks(const Function& function);

/// The cluster that a launch asks for, or else the one that the function requires.
std::optional<Dim3> clusterOf(const Function& function, const LaunchShape& shape);

}  // namespace ocelot::runtime
