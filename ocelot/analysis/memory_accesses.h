#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::analysis {

/// One address at which an instruction reads or writes.
struct MemoryAccess {
  ir::BlockId block = 0;
  /// The instruction's place in its block, and the address's among its operands.
  uint32_t index = 0;
  uint32_t operand = 0;
  /// As the instruction says.
  ir::Space space = ir::Space::Generic;
  /// For each thread; 0 if that is not known, as for copies and matrix loads.
  uint32_t bytes = 0;
  bool reads = false;
  bool writes = false;

  const ir::Instruction& instruction(const ir::Function& function) const {
    return function.blocks[block].instructions[index];
  }
  const ir::Operand& address(const ir::Function& function) const {
    return instruction(function).operands[operand];
  }
};

/// The accesses of a function, in the order of its text. Calls, textures and surfaces have no
/// address, and are not among them.
struct MemoryAccesses {
  explicit MemoryAccesses(const ir::Function& function);

  std::vector<MemoryAccess> all;
};

}  // namespace ocelot::analysis
