#pragma once

#include <string_view>

#include "ocelot/transforms/catalogue.h"

/// The passes that a program's code goes through once, when it is first read, before any device
/// sees it: those of the `passes` setting, and then the user's own. Thread-safe.
namespace ocelot::runtime {

/// `transforms::passesNamed`, with the devices' own arithmetic for folding constants.
transforms::ModulePass passesNamed(std::string_view list, bool fuses = true);

/// Adds a pass after the others, for the code that is read from now on. `key` stands for it, and a
/// pass that already has that key is replaced where it is.
void addUserPass(const void* key, transforms::ModulePass pass);
/// Returns whether there was such a pass.
bool removeUserPass(const void* key);
void clearUserPasses();

/// Throws `Status::InvalidPtx` if a pass throws or leaves invalid IR.
void applyLoadPasses(ir::Module& module);

}  // namespace ocelot::runtime
