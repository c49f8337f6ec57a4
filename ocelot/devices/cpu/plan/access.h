#pragma once

#include <algorithm>
#include <optional>

#include "ocelot/ir/module.h"

namespace ocelot::cpu {

/// Lanes further apart than this many elements are accessed one by one.
constexpr int64_t kWidestPattern = 4;

/// The address operand of a load, store or atomic, and how many bytes it covers.
struct Access {
  static std::optional<Access> of(const ir::Instruction& instruction) {
    using ir::Opcode;
    const Opcode opcode = instruction.opcode();
    if (opcode != Opcode::Ld && opcode != Opcode::Ldu && opcode != Opcode::St &&
        opcode != Opcode::Atom && opcode != Opcode::Red) {
      return std::nullopt;
    }
    const auto address = std::ranges::find_if(instruction.operands,
                                              [](const ir::Operand& each) { return each.address; });
    return Access{&instruction, &*address, instruction.mnemonic->space(),
                  address->isRegister() ? address->value : 0,
                  ir::bytesOf(instruction.type()) * instruction.mnemonic->vectorSize};
  }

  bool mayBeGlobal() const { return space == ir::Space::Global || space == ir::Space::Generic; }
  bool isAtomic() const {
    return instruction->opcode() == ir::Opcode::Atom || instruction->opcode() == ir::Opcode::Red;
  }

  /// Whether lanes this far apart can share a few vector loads or stores.
  bool isDense(int64_t stride) const {
    return stride % bytes == 0 && stride >= -int64_t{bytes} && stride <= kWidestPattern * bytes;
  }

  const ir::Instruction* instruction;
  const ir::Operand* address;
  ir::Space space;
  int64_t displacement;
  uint32_t bytes;
};

}  // namespace ocelot::cpu
