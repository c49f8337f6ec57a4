#pragma once

#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// PTX that parses to the same module.
std::string print(const Module& module);
std::string print(const Module& module, const Function& function);
std::string print(const Module& module, const Function& function, const Instruction& instruction);

/// "app.cu:12 (PTX line 80)", or "PTX line 80" without line information.
std::string describePosition(const Module& module, const Instruction& instruction);

}  // namespace ocelot::ir
