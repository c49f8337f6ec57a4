#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

bool isSmallCopy(const ir::Instruction& instruction) {
  return instruction.opcode() == ir::Opcode::Cp && (instruction.has("ca") || instruction.has("cg"));
}

bool isGroupMark(const ir::Instruction& instruction) {
  return instruction.opcode() == ir::Opcode::Cp &&
         (instruction.has("commit_group") || instruction.has("wait_group") ||
          instruction.has("wait_all"));
}

/// The size of a copy that takes all of its bytes from the source; otherwise 0.
int64_t wholeSizeOf(const ir::Instruction& copy) {
  const auto& operands = copy.operands;
  const int64_t bytes = operands[2].isImmediate() ? operands[2].value : 0;
  const bool limitsSource = operands.size() > (copy.has("L2::cache_hint") ? 4 : 3);
  if (limitsSource && !(operands[3].isImmediate() && operands[3].value == bytes)) return 0;
  return bytes == 4 || bytes == 8 || bytes == 16 ? bytes : 0;
}

/// Makes a `.b64` load or store one of two values. The first is at `position`.
void addSecondValue(ir::Instruction& access, size_t position, ir::RegisterId second) {
  const bool loads = access.opcode() == ir::Opcode::Ld;
  access.mnemonic = &ir::mnemonic(loads ? "ld.global.v2.b64" : "st.shared.v2.b64");
  access.operands[position].listed = true;
  ir::Operand value = access.operands[position];
  value.id = second;
  access.operands.insert(access.operands.begin() + static_cast<ptrdiff_t>(position) + 1, value);
}

void emitCopy(Emitter& emitter, const ir::Instruction& copy, int64_t bytes) {
  const ir::Type type = bytes == 4 ? ir::Type::B32 : ir::Type::B64;
  const ir::Operand value = ir::Operand::reg(emitter.function().addRegister(type));
  const ir::RegisterId second = bytes == 16 ? emitter.function().addRegister(type) : 0;

  ir::Instruction& load =
      emitter.emit(fmt::format("ld.global.{}", nameOf(type)), {value, copy.operands[1]});
  load.guard = copy.guard;
  if (bytes == 16) addSecondValue(load, 0, second);
  ir::Instruction& store =
      emitter.emit(fmt::format("st.shared.{}", nameOf(type)), {copy.operands[0], value});
  store.guard = copy.guard;
  if (bytes == 16) addSecondValue(store, 1, second);
}

}  // namespace

Preserved lowerAsyncCopies(Unit& unit) {
  bool changed = false;
  for (ir::BasicBlock& block : unit.function.blocks) {
    const auto isAffected = [](const ir::Instruction& instruction) {
      return isGroupMark(instruction) ||
             (isSmallCopy(instruction) && wholeSizeOf(instruction) != 0);
    };
    if (std::ranges::none_of(block.instructions, isAffected)) continue;
    changed = true;
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      if (!isAffected(instruction)) {
        block.instructions.push_back(std::move(instruction));
      } else if (isSmallCopy(instruction)) {
        Emitter emitter(unit.function, block.instructions, instruction);
        emitCopy(emitter, instruction, wholeSizeOf(instruction));
      }
    }
  }
  return changed ? Preserved::Nothing : Preserved::Everything;
}

}  // namespace ocelot::transforms
