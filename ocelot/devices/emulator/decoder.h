#pragma once

#include "ocelot/devices/emulator/program.h"
#include "ocelot/executive/kernel.h"

namespace ocelot::emulator {

/// Decodes a function that is bound for `kernel`. The result points into both. Throws `Fault`.
Program decode(const executive::Kernel& kernel, const ir::Function& function, Sharing sharing);

}  // namespace ocelot::emulator
