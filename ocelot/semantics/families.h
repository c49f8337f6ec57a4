#pragma once

#include <optional>

#include "ocelot/semantics/operation.h"

// `findOperation` hands each instruction to one of these, by its opcode and type.

namespace ocelot::semantics {

/// Empty for a form that the family does not compute.
using Found = std::optional<Operation>;

Found findInteger(const ir::Instruction& instruction);
/// The `.cc` forms, `addc`, `subc` and `madc`.
Found findCarry(const ir::Instruction& instruction);
/// Logic, shifts, bit fields and `prmt`.
Found findBits(const ir::Instruction& instruction);
/// Exactly rounded arithmetic in f32 and f64.
Found findFloat(const ir::Instruction& instruction);
/// Exactly rounded arithmetic in f16, bf16 and their pairs.
Found findHalf(const ir::Instruction& instruction);
Found findApproximate(const ir::Instruction& instruction);
/// `set` and `setp`.
Found findCompare(const ir::Instruction& instruction);
/// `mov`, `selp` and `slct`.
Found findMove(const ir::Instruction& instruction);
Found findConvertToInteger(const ir::Instruction& instruction);
Found findConvertToFloat(const ir::Instruction& instruction);

/// `shfl`, `vote`, `match`, `activemask`, `redux`, `elect`, `bar` and `barrier`; of the last two,
/// only `bar.warp.sync` is an operation.
Found findWarp(const ir::Instruction& instruction);
Found findVideo(const ir::Instruction& instruction);
/// `mma`, `movmatrix` and `wmma`; of the last, only `wmma.mma` is an operation.
Found findMatrix(const ir::Instruction& instruction);

}  // namespace ocelot::semantics
