#pragma once

#include <memory>

#include "ocelot/executive/device.h"
#include "ocelot/executive/host/host_adapter.h"

namespace ocelot::executive {

/// `Device::load` for the CPU devices.
std::shared_ptr<DeviceModule> loadHostModule(std::shared_ptr<HostAdapter> adapter,
                                             std::shared_ptr<const ir::Module> module,
                                             Variables& managed);

/// A kernel of such a module as a function, which does not keep the module loaded.
std::shared_ptr<const DeviceFunction> borrowFunction(const Kernel& kernel);

/// For a function of such a module.
const Kernel& kernelOf(const DeviceFunction& function);

}  // namespace ocelot::executive
