#pragma once

#include <vector>

#include "ocelot/devices/cpu/callout.h"
#include "ocelot/devices/cpu/codegen/features.h"
#include "ocelot/devices/cpu/explanation.h"
#include "ocelot/devices/cpu/plan/plan.h"

namespace llvm {
class Module;
}

namespace ocelot::cpu {

/// Emits a function as regions, each a loop over the groups of a block from some of its points to
/// the next stops, and an array named `table` with the `Region` for each point. A kernel in
/// lockstep has only the one for its entry. Returns the sites. `explanation`, unless it is null, is
/// told how each instruction is treated.
std::vector<Site> emitRegions(const Plan& plan, VectorFeatures features, llvm::Module& module,
                              const std::string& table, Explanation* explanation);

/// Completes such a module, by copying the code for one group into the loops that call it. This
/// takes longer than emitting it, so it waits until the cache has been asked.
void inlineGroupCode(llvm::Module& module);

}  // namespace ocelot::cpu
