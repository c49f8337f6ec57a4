#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

/// From what a program hands over to IR. Everything here throws `StatusError` with the cause.
namespace ocelot::runtime {

/// What chooses among a binary's targets: the lowest compute capability of any device.
unsigned targetCapability();

/// Whether some device can run an image that has no PTX.
bool runsMachineCode();

/// PTX text, a cubin, a fat binary or a wrapper of them, by its address alone.
ir::Module readImage(const void* image);

/// The same, for the contents of a file or a buffer. `name` is for messages.
ir::Module readImage(std::string_view bytes, const std::string& name);

ir::Module readImageFile(const std::string& path);

ir::Module linkModules(std::vector<ir::Module> modules);

/// Refuses a module that calls a function which neither it nor the device defines.
void checkCallsResolve(const ir::Module& module);

}  // namespace ocelot::runtime
