#pragma once

#include "ocelot/ir/module.h"

namespace ocelot::ir {

/// Targets before `sm_20` have no subnormals in f32, whichever GPU runs their code. Returns the
/// spelling with `.ftz` where `module` implies it, and otherwise `mnemonic` itself.
const Mnemonic& withImpliedFlush(const Module& module, const Mnemonic& mnemonic);

}  // namespace ocelot::ir
