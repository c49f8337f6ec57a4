#pragma once

#include <functional>
#include <vector>

#include "ocelot/analysis/manager.h"
#include "ocelot/ir/module.h"

namespace ocelot::transforms {

using analysis::Preserved;

/// What a pass works on. `function` is one of the module's, or a copy of one.
struct Unit {
  Unit(const ir::Module& module, ir::Function& function)
      : module(module), function(function), analyses(function) {}

  const ir::Module& module;
  ir::Function& function;
  analysis::Manager analyses;
};

/// Changes a function that has a body, and says which analyses still hold.
using Pass = std::function<Preserved(Unit& unit)>;

/// Runs passes one after another, and drops after each the analyses that it did not preserve.
Pass pipeline(std::vector<Pass> passes);

/// Runs a pass until it changes nothing, but at most `rounds` times.
Pass repeated(Pass pass, unsigned rounds);

/// Does nothing to a declaration.
void run(const Pass& pass, const ir::Module& module, ir::Function& function);

}  // namespace ocelot::transforms
