#pragma once

#include <functional>
#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

/// The pass in a library that uses `OCELOT_PASS_PLUGIN`, which then stays loaded. Throws
/// `hydrazine::Error` if the file is not such a library, or is of another version.
std::function<void(ir::Module&)> loadPassPlugin(const std::string& path);

}  // namespace ocelot::transforms
