#pragma once

#include <memory>

#include "ocelot/executive/device.h"

namespace ocelot::runtime {
class Context;
class Program;
struct Configuration;
}  // namespace ocelot::runtime

/// Where the runtime lets launches be captured and verified. Unless the settings ask for that,
/// these add nothing. Thread-safe.
namespace ocelot::runtime::capture {

/// For a launcher: refuses bad settings, and makes the folder the same for all processes below it.
/// Both throw `hydrazine::Error`.
void prepare(const Configuration& configuration);
void start(const Configuration& configuration);

/// Says what has been done, and returns the status that the process is to exit with.
int finish(int status);

/// `Device::createQueue`, for all the work of a program.
std::unique_ptr<executive::Queue> openQueue(Context& context, int priority);

/// For code that is about to be loaded.
void annotate(ir::Module& module);

void noteFunction(const std::shared_ptr<const executive::DeviceFunction>& function,
                  Program& program, const std::shared_ptr<executive::DeviceModule>& loaded);
void noteCondition(const std::shared_ptr<const executive::Memory>& word);

}  // namespace ocelot::runtime::capture
