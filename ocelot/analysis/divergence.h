#pragma once

#include <span>

#include "ocelot/analysis/frontiers.h"
#include "ocelot/analysis/liveness.h"
#include "ocelot/analysis/manager.h"
#include "ocelot/analysis/shape_rules.h"

namespace ocelot::analysis {

/// Which registers are uniform or affine across the lanes of a warp, and which branches diverge.
///
/// The two depend on each other. A register is one storage for all lanes, so it keeps a shape only
/// if all its definitions have that shape, and none of them happens while lanes that wait
/// elsewhere still need the old value. The function's blocks must be ordered as for `Frontiers`.
class Divergence {
 public:
  Divergence(const ir::Function& function, const ControlFlow& flow, const Liveness& liveness,
             const LaneLayout& layout);
  /// For whole warps, in blocks whose rows are a multiple of 32 threads.
  Divergence(const ir::Function& function, Manager& analyses)
      : Divergence(function, analyses.get<ControlFlow>(), analyses.get<Liveness>(), {}) {}

  /// Never `Undefined`.
  const Shape& shapeOf(ir::RegisterId id) const { return rules_.registers[id]; }
  const ShapeRules& rules() const { return rules_; }
  const Frontiers& frontiers() const { return frontiers_; }

  /// Whether lanes that wait at these blocks may yet read a register.
  bool isNeededAt(std::span<const ir::BlockId> frontier, ir::RegisterId id) const;

 private:
  void solve(const ir::Function& function);
  bool visit(const ir::BasicBlock& block, ir::BlockId id);
  bool variesByLane(ir::RegisterId id) const;

  const Liveness& liveness_;
  ShapeRules rules_;
  Frontiers frontiers_;
};

}  // namespace ocelot::analysis
