#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::analysis {

/// The registers that only one instruction writes. The IR is not in SSA form, but compilers write
/// most registers once, and whatever such a register holds came from that instruction.
struct Definitions {
  struct Site {
    /// Null if the register is a parameter, or is written in no place or in several.
    const ir::Instruction* instruction = nullptr;
    ir::BlockId block = 0;
    /// The instruction's place in its block.
    uint32_t index = 0;
  };

  explicit Definitions(const ir::Function& function);

  bool isSingle(ir::RegisterId id) const { return only[id].instruction != nullptr; }

  /// By register.
  std::vector<Site> only;
};

}  // namespace ocelot::analysis
