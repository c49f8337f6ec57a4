#pragma once

#include <string>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// Declares all of a module's variables, each before any initialiser names it.
std::string printVariables(const Module& module);

}  // namespace ocelot::ir
