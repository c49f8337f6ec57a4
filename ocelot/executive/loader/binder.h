#pragma once

#include <cstdint>
#include <unordered_map>

#include "ocelot/executive/kernel.h"

namespace ocelot::executive {

/// The addresses of a module's names, as one kernel sees them.
struct Symbols {
  /// By index in `Module::variables`, each in the variable's own space. Only what the kernel can
  /// reach, and of that only what is defined.
  std::unordered_map<uint32_t, uint64_t> variables;
  /// The address of the module's first function.
  uint64_t functionBase = 0;
  /// What the module's own `.local` variables take at the start of the kernel's frame.
  uint32_t moduleLocalBytes = 0;
};

/// Lays out the variables of a function that has been through `lowerCalls` and `orderBlocks`, and
/// replaces every name with an address.
BoundFunction bind(const ir::Module& module, const ir::Function& function, const Symbols& symbols);

}  // namespace ocelot::executive
