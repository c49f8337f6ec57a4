#include "ocelot/transforms/pin_arithmetic.h"

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "ocelot/ir/queries.h"
#include "ocelot/transforms/module_pass.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

bool sameInstruction(const ir::Instruction& a, const ir::Instruction& b) {
  const auto guardOf = [](const ir::Instruction& instruction) {
    const ir::Guard guard = instruction.guard.value_or(ir::Guard{});
    return std::tuple(instruction.guard.has_value(), guard.predicate, guard.negated);
  };
  const auto identity = [](const ir::Operand& operand) {
    return std::tuple(operand.kind, operand.id, operand.value, bool{operand.negated});
  };
  return a.mnemonic == b.mnemonic && guardOf(a) == guardOf(b) &&
         std::ranges::equal(a.operands, b.operands, {}, identity, identity);
}

bool sameCode(const ir::Function& a, const ir::Function& b) {
  const auto sameBlock = [](const ir::BasicBlock& left, const ir::BasicBlock& right) {
    return std::ranges::equal(left.instructions, right.instructions, sameInstruction);
  };
  return std::ranges::equal(a.registers, b.registers, {}, &ir::Register::name,
                            &ir::Register::name) &&
         std::ranges::equal(a.blocks, b.blocks, sameBlock);
}

/// A function that pinning has changed.
struct Pinned {
  size_t index;
  ir::Function before;
  ir::Function after;
};

}  // namespace

Preserved roundProducts(Unit& unit) {
  Preserved preserved = Preserved::Everything;
  for (ir::BasicBlock& block : unit.function.blocks) {
    for (ir::Instruction& instruction : block.instructions) {
      if (instruction.opcode() != ir::Opcode::Mul || !ir::isContractible(instruction)) continue;
      instruction.mnemonic = &ir::mnemonic("mul.rn" + instruction.mnemonic->text.substr(3));
      preserved = Preserved::ControlFlow;
    }
  }
  return preserved;
}

Pass pinArithmetic(bool fuses) {
  return fuses ? pipeline({normalise, fuseMultiplyAdd, roundProducts})
               : pipeline({normalise, roundProducts});
}

ModulePass withPinnedArithmetic(ModulePass passes, bool fuses) {
  return [passes = std::move(passes), pin = pinArithmetic(fuses)](ir::Module& module) {
    std::vector<Pinned> pinned;
    for (size_t index = 0; index < module.functions.size(); ++index) {
      ir::Function& function = module.functions[index];
      if (!isUnderstood(function)) continue;
      ir::Function before = function;
      run(pin, module, function);
      if (!sameCode(before, function)) pinned.push_back({index, std::move(before), function});
    }
    passes(module);
    for (auto& [index, before, after] : pinned) {
      if (index >= module.functions.size() || !sameCode(after, module.functions[index])) continue;
      for (size_t block = 0; block < before.blocks.size(); ++block) {
        module.functions[index].blocks[block].instructions =
            std::move(before.blocks[block].instructions);
      }
    }
  };
}

}  // namespace ocelot::transforms
