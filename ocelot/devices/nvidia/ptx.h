#pragma once

#include <string>

#include "ocelot/ir/module.h"

/// From IR to what the driver compiles.
namespace ocelot::nvidia {

/// The module's text, with definitions for the device's graph functions: their handles are the
/// runtime's, which the driver does not know.
std::string printForDriver(const ir::Module& module);

/// The IR leaves out the hints on single loads, which a pass could make untrue. Returns `printed`
/// with those of the image that it came from, if no pass has changed it.
std::string withLoadHints(std::string printed, const void* image, unsigned capability);

/// Whether it calls a function of NVIDIA's device runtime library, as a launch from a kernel does.
bool needsDeviceRuntime(const ir::Module& module);

bool callsPrintf(const ir::Module& module);

/// Empty unless the kernel can reach a graph function that is not supported.
std::string refusalOf(const ir::Module& module, const ir::Function& kernel);

}  // namespace ocelot::nvidia
