#include <string>
#include <utility>

#include "ocelot/ir/implied_flush.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Type;

bool isGuardedSetOfFloat(const ir::Instruction& instruction) {
  const Type type = instruction.type();
  return instruction.guard && instruction.opcode() == Opcode::Set &&
         instruction.operands[0].isRegister() &&
         (type == Type::F32 || type == Type::F16 || type == Type::BF16);
}

/// ptxas guards the comparison of such a `set`, but not the conversion of its 0 or -1 to a float,
/// so the other threads convert what their destination held.
void appendUnguardedSet(ir::Function& function, ir::Instruction set,
                        std::vector<ir::Instruction>& output) {
  Emitter emitter(function, output, set);
  const ir::Type bits = ir::bitsType(ir::bitsOf(set.type()));
  const std::string width = std::to_string(ir::bitsOf(bits));
  const std::string convert = "cvt.rn." + std::string(ir::nameOf(set.type())) + ".s" + width;
  const ir::Guard guard = *std::exchange(set.guard, std::nullopt);
  const ir::Operand destination = ir::Operand::reg(set.operands[0].id);
  const ir::Operand result = ir::Operand::reg(function.addRegister(bits));
  set.operands[0].id = result.id;
  output.push_back(std::move(set));

  const ir::Operand held = emitter.compute(bits, "mov.b" + width, {destination});
  emitter.emit(convert, {destination, emitter.compute(bits, "abs.s" + width, {held})});
  emitter.emit("mov.b" + width, {destination, result}).guard = guard;
}

/// Appends to `output` what stands for `instruction`, and says whether that differs from it.
bool appendNormal(Unit& unit, ir::Instruction instruction, std::vector<ir::Instruction>& output) {
  const ir::Mnemonic* flushing = &ir::withImpliedFlush(unit.module, *instruction.mnemonic);
  bool changed = std::exchange(instruction.mnemonic, flushing) != flushing;
  if (instruction.guard && instruction.opcode() == Opcode::Testp) {
    instruction.guard.reset();  // As ptxas does.
    changed = true;
  }
  if (isGuardedSetOfFloat(instruction)) {
    appendUnguardedSet(unit.function, std::move(instruction), output);
    return true;
  }
  output.push_back(std::move(instruction));
  return changed;
}

}  // namespace

Preserved normalise(Unit& unit) {
  bool changed = false;
  for (ir::BasicBlock& block : unit.function.blocks) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      changed |= appendNormal(unit, std::move(instruction), block.instructions);
    }
  }
  return changed ? Preserved::Nothing : Preserved::Everything;
}

}  // namespace ocelot::transforms
