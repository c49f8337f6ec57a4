#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/graph.h"
#include "ocelot/ir/module.h"

namespace ocelot::analysis {

using ir::kCallArguments, ir::kCallee, ir::kCallResults;

/// The index in `Module::functions` of the callee, if this is a direct call.
std::optional<uint32_t> directCallee(const ir::Instruction& instruction);

/// The functions that `function` calls by name, declarations included; sorted, without repeats.
std::vector<uint32_t> directCallees(const ir::Function& function);

/// Who calls whom in a module. Everything is by index in `Module::functions`.
struct CallGraph {
  explicit CallGraph(const ir::Module& module);

  /// `root` and what it reaches by direct calls; callees come first, except within a cycle.
  std::vector<uint32_t> calledFrom(uint32_t root) const;
  /// The same, and if any of those calls through a pointer, all that the pointer could reach.
  std::vector<uint32_t> reachableFrom(uint32_t root) const;

  Graph callees;
  std::vector<bool> callsIndirectly;
  /// On a cycle of direct calls.
  std::vector<bool> isRecursive;
  /// The device functions whose address an instruction or an initialiser takes.
  std::vector<uint32_t> addressTaken;
};

}  // namespace ocelot::analysis
