#pragma once

#include <cstdint>
#include <optional>

#include "ocelot/ir/mnemonic.h"

namespace ocelot::semantics {

enum class AtomicOp : uint8_t { Add, Inc, Dec, Min, Max, And, Or, Xor, Exch, Cas };

/// The operation that an `atom`, `red`, `sured` or `cp.reduce` names.
std::optional<AtomicOp> atomicOpOf(const ir::Mnemonic& mnemonic);

/// The new contents of a cell, zero-extended. Only `cas` reads `c`, which it stores if `old`
/// equals `b`. Bits above the type's width are ignored.
using AtomicUpdate = uint64_t (*)(uint64_t old, uint64_t b, uint64_t c);

/// The update of one element of up to 64 bits, or null if PTX has none such. Floating-point sums
/// in shared memory differ from those in global memory, in subnormals and NaNs.
AtomicUpdate findAtomicUpdate(AtomicOp op, ir::Type type, bool inSharedMemory);

}  // namespace ocelot::semantics
