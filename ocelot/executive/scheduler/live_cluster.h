#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ocelot/executive/scheduler/live_block.h"

namespace ocelot::executive {

/// What a worker runs and parks as a whole: the blocks of one cluster. Without clusters, one block.
class LiveCluster {
 public:
  void configure(const Launch& launch, Executable& executable, const std::byte* parameters);
  /// Starts the cluster with this linear index in the grid of clusters. If the code allows, up to
  /// `most` neighbours run with it as one. Returns how many it has taken.
  uint64_t start(uint64_t index, uint64_t most);
  /// Never returns `Blocked`: that is a deadlock, and throws `Fault`.
  Pause advance();
  std::string describeWaits() const;

 private:
  const Launch* launch_ = nullptr;
  Dim3 clusters_;
  bool takesRuns_ = false;
  std::vector<std::unique_ptr<LiveBlock>> blocks_;
  std::vector<Block*> ranks_;
};

}  // namespace ocelot::executive
