#pragma once

#include <cstdint>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::parser {

/// The brackets of `array[%r+2]`, for which the IR has no operand.
struct RegisterIndex {
  /// Which of the instruction's operands is the array.
  size_t operand = 0;
  ir::RegisterId index = 0;
  int64_t addend = 0;
  /// The size of an element.
  uint64_t stride = 1;
  ir::Space space = ir::Space::Global;
};

/// Whether a register of this type can be an index.
bool canIndex(ir::Type type);

/// Appends instructions that compute the element's address to `code`, and puts their result in
/// place of the array in `user`, which is already bound. Throws `ir::OperandError`.
void lowerIndex(ir::Function& function, const RegisterIndex& element, ir::Instruction& user,
                std::vector<ir::Instruction>& code);

}  // namespace ocelot::parser
