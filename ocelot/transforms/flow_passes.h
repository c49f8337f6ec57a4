#pragma once

#include <optional>

#include "ocelot/transforms/pass.h"

/// The passes that reshape control flow or allocate registers, each in the file of its name. They
/// change which multiplies and adds could be fused, so they follow `pinArithmetic`, and they are
/// only for a function that `isUnderstood`.
namespace ocelot::transforms {

/// Unrolls loops whose counter steps by a constant towards a bound that stays the same. A loop with
/// a known number of turns is unrolled whole if that gives at most `sizeLimit` instructions, and
/// any other by `factor` or as much less as fits. A loop that has a barrier, a call or anything
/// that shows which lanes run together must have a known number of turns. Honours `nounroll`.
Pass unrollLoops(unsigned factor = 4, size_t sizeLimit = 256);

/// Makes guarded pure instructions compute in every thread and `selp` the result, and does the same
/// to short branches around such instructions.
Preserved predicateToSelect(Unit& unit);

/// Leaves only nested sequences, choices and loops, as `StructuredRegions` defines them. No block
/// is copied, and each runs with the same lanes as before.
Preserved structureControlFlow(Unit& unit);

/// Removes the barriers of a kernel across which no two accesses could conflict. It needs a kernel
/// without calls in which all threads of a block are sure to reach each barrier together.
Preserved eliminateBarriers(Unit& unit);

/// Leaves at most `limit` registers, counted in 32-bit words and without predicates, and keeps the
/// other values in local memory. The pass throws `hydrazine::Error` if single instructions need
/// more. Without a limit it takes 32, or as many as they need.
Pass linearScan(std::optional<unsigned> limit);

}  // namespace ocelot::transforms
