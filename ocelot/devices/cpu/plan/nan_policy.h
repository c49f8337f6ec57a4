#pragma once

#include <vector>

#include "ocelot/ir/module.h"

namespace ocelot::cpu {

/// Single-precision arithmetic on a GPU gives one NaN, 0x7fffffff; a CPU keeps payloads. Mending
/// every result would halve the speed, so it is put off until something looks at the bits.
///
/// Returns, by register, whether it may hold a NaN that has yet to be mended. That is allowed if
/// every NaN in it comes from arithmetic, or if nothing ever looks at its bits.
std::vector<bool> findRawNanRegisters(const ir::Function& function);

/// Whether the instruction is such arithmetic.
bool makesCanonicalNan(const ir::Instruction& instruction);

/// Whether it treats all NaNs in its single-precision sources alike.
bool ignoresNanPayload(const ir::Instruction& instruction);

/// Whether it is a 32-bit `mov` or `selp`, which passes a NaN on as it is.
bool passesNanOn(const ir::Instruction& instruction);

}  // namespace ocelot::cpu
