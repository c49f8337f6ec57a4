#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "ocelot/ir/module.h"

/// Changes to a module that let its launches move between devices.
namespace ocelot::runtime::capture {

/// The variable that `addFunctionTable` adds.
constexpr std::string_view kFunctionTable = "__ocelot_function_addresses";

/// If a module takes the addresses of functions, lists them in a variable. Every device chooses
/// its own, so this variable on two of them says which address stands for which.
void addFunctionTable(ir::Module& module);

/// Makes the code use `addresses` in place of the table's own, and turn them into this device's
/// only where it calls through one. A GPU's are small numbers, which could not be found in memory.
void pinFunctions(ir::Module& module, std::span<const uint64_t> addresses);

/// For a device that places variables itself: makes the code use these addresses, by name, in place
/// of the `.global` variables' own.
void pinVariables(ir::Module& module, const std::map<std::string, uint64_t>& addresses);

}  // namespace ocelot::runtime::capture
