#pragma once

#include <concepts>
#include <type_traits>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// Calls `visit` with every operand of every instruction. Guards are not operands.
template <typename MaybeConstFunction, typename Visit>
  requires std::same_as<std::remove_const_t<MaybeConstFunction>, Function>
void forEachOperand(MaybeConstFunction& function, Visit&& visit) {
  for (auto& block : function.blocks) {
    for (auto& instruction : block.instructions) {
      for (auto& operand : instruction.operands) visit(operand);
    }
  }
}

/// The same for all functions, and for the addresses in initialisers.
template <typename MaybeConstModule, typename Visit>
  requires std::same_as<std::remove_const_t<MaybeConstModule>, Module>
void forEachOperand(MaybeConstModule& module, Visit&& visit) {
  for (auto& function : module.functions) forEachOperand(function, visit);
  for (auto& variable : module.variables) {
    for (auto& relocation : variable.relocations) visit(relocation.target);
  }
}

}  // namespace ocelot::ir
