#pragma once

#include <cstddef>

#include "ocelot/transforms/catalogue.h"
#include "ocelot/transforms/pass.h"

/// The catalogue's passes over values and calls, each in the file of its name. None moves an
/// instruction, and none removes one that has an effect unless no thread would execute it.
namespace ocelot::transforms {

/// Removes the pure instructions and plain loads whose results nothing needs. Unlike
/// `eliminateDeadCode`, it tells apart the values of a register that is written more than once.
Preserved eliminateDeadValues(Unit& unit);

/// Sparse conditional constant propagation. Constant results become moves, constant sources become
/// immediates, and guards, branches and blocks go where their outcome is known.
Pass propagateConstants(Evaluator evaluate);

/// Where a dominating instruction has computed the same value, makes the later one a `mov`.
Preserved numberValues(Unit& unit);

/// Inlines the direct calls of functions that have at most `largestCallee` instructions once their
/// own calls are inlined. Signatures and the calls that remain stay as they were. A `.weak`
/// function is inlined only if the module `isLinked`.
ModulePass inlineFunctions(size_t largestCallee, bool isLinked);

}  // namespace ocelot::transforms
