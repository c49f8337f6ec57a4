#pragma once

#include <string_view>
#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// Makes an instruction for `function` from one operand for each position. Types, positions and
/// which operands are written come from the instruction table; `address` and `negated` are kept.
/// Throws `hydrazine::Error` if no form fits.
Instruction makeInstruction(Function& function, std::string_view mnemonic,
                            std::vector<Operand> operands);

}  // namespace ocelot::ir
