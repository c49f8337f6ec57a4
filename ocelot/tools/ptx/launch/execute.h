#pragma once

#include "ocelot/tools/ptx/launch/description.h"

namespace ocelot::tools::ptx {

/// Runs a kernel on the configured device, and reads back the buffers that are printed or saved.
/// Throws `hydrazine::Error` if the launch is refused or fails.
void execute(ir::Module module, const std::string& kernel, Launch& launch);

}  // namespace ocelot::tools::ptx
