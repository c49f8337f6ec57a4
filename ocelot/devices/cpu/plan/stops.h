#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "ocelot/analysis/divergence.h"
#include "ocelot/executive/routine.h"

namespace ocelot::cpu {

/// A point at which compiled code can return to the scheduler.
struct Stop {
  executive::Point point;
  /// Where other lanes may be waiting then.
  std::span<const ir::BlockId> frontier;
  /// The registers that the stopping and the waiting lanes still need.
  std::vector<ir::RegisterId> live;
  /// Before each further turn of a stepped loop. These come after all other points.
  bool isStep = false;
};

/// Finds a function's stops. Each one keeps registers in memory, so a collective is a stop only
/// if its members can really be somewhere else.
class Stops {
 public:
  Stops(const executive::Kernel& kernel, const ir::Function& function,
        const analysis::ControlFlow& flow, const analysis::Liveness& liveness,
        const analysis::Frontiers& frontiers);

  /// For a kernel in lockstep: forgets the barriers, which do nothing in a block of one group.
  void dropBarriers();
  void addStep(ir::BlockId header, const analysis::Liveness& liveness,
               const analysis::Frontiers& frontiers);

  /// By `PointId`. The first is the entry.
  const std::vector<Stop>& all() const { return stops_; }
  bool any() const { return stops_.size() > 1; }

  std::optional<executive::PointId> at(const ir::Instruction& instruction) const;
  /// The stop on the way back to a loop's header, if the loop polls or is stepped.
  std::optional<executive::PointId> beforeHeader(ir::BlockId header) const;

 private:
  void add(executive::Point point, std::span<const ir::BlockId> frontier, hydrazine::BitSet live,
           const analysis::Liveness& liveness);

  std::vector<Stop> stops_;
  std::unordered_map<const ir::Instruction*, executive::PointId> byInstruction_;
  std::unordered_map<ir::BlockId, executive::PointId> byHeader_;
};

}  // namespace ocelot::cpu
