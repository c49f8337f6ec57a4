#pragma once

#include <optional>
#include <string_view>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// The name has no leading dot.
std::optional<Space> spaceNamed(std::string_view name);

/// The inverse of `nameOf`, for the special registers that are PTX.
std::optional<Special> specialNamed(std::string_view name);

/// Whether the printer may need this name for something that has none in the IR.
bool isPrintersName(std::string_view name);

/// Renames those of a function's variables, registers and labels that clash with each other or
/// with the printer's names, or hide a special register or a symbol that the function uses.
void makeNamesUnique(const Module& module, Function& function);

}  // namespace ocelot::ir
