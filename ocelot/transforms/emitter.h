#pragma once

#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::transforms {

/// Appends to a list the instructions that a pass makes on behalf of another, at its position in
/// the source.
class Emitter {
 public:
  Emitter(ir::Function& function, std::vector<ir::Instruction>& output,
          const ir::Instruction& origin)
      : function_(function), output_(output), line_(origin.line), location_(origin.location) {}

  /// The result is valid until the list grows again.
  ir::Instruction& emit(std::string_view mnemonic, std::vector<ir::Operand> operands);

  /// Emits an instruction whose first operand is a new register, and returns that register.
  ir::Operand compute(ir::Type type, std::string_view mnemonic, std::vector<ir::Operand> sources);

  /// Emits the `mov` that suits the type of `target`, which must be one that `canMove`.
  ir::Instruction& move(ir::RegisterId target, const ir::Operand& source);

  /// Copies the bytes that two of the function's variables both have.
  void copyVariable(uint32_t from, uint32_t to);

  ir::Function& function() const { return function_; }

 private:
  ir::Function& function_;
  std::vector<ir::Instruction>& output_;
  uint32_t line_;
  uint32_t location_;
};

/// PTX has no `mov` of 8 bits.
inline bool canMove(ir::Type type) { return ir::bitsOf(type) != 8; }

/// `[variable + offset]`, for one of a function's own variables.
ir::Operand addressOf(uint32_t variable, int64_t offset = 0);

/// Adds `variable` to a function under a name that no other has, and returns its index.
uint32_t addVariable(ir::Function& function, ir::Variable variable);

/// The same instruction on another state space; null if PTX has none such.
const ir::Mnemonic* withSpace(const ir::Mnemonic& mnemonic, ir::Space space);

/// What an instruction on `.param` space becomes when its variable moves to local memory.
const ir::Mnemonic& onLocalMemory(const ir::Mnemonic& mnemonic);

/// The operand in brackets, or the first of them; null if there is none.
const ir::Operand* addressOperand(const ir::Instruction& instruction);
ir::Operand* addressOperand(ir::Instruction& instruction);

}  // namespace ocelot::transforms
