#pragma once

#include "ocelot/checkers/model/threads.h"

namespace ocelot::checkers {

/// Before an instruction that touches no memory, sets the undefined bits of its results from those
/// of its sources. `lanes` are the executing ones that have an undefined source.
void propagate(const Cursor& at, LaneMask lanes);

/// The lanes of a shuffle that read from a lane which has exited or is no member.
LaneMask lanesReadingOutside(const Cursor& at);

/// All bits of a register, or none of one too wide to follow.
uint64_t bitsOf(const Cursor& at, ir::RegisterId id);

}  // namespace ocelot::checkers
