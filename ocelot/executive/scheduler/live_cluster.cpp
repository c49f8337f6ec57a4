#include "ocelot/executive/scheduler/live_cluster.h"

#include <algorithm>

#include "ocelot/executive/fault.h"

namespace ocelot::executive {
namespace {

/// Phases of the cluster's barrier after which other clusters get a turn.
constexpr unsigned kPhasesPerSlice = 256;

}  // namespace

void LiveCluster::configure(const Launch& launch, Executable& executable,
                            const std::byte* parameters) {
  launch_ = &launch;
  const Dim3 shape = launch.cluster;
  clusters_ = {launch.grid.x / shape.x, launch.grid.y / shape.y, launch.grid.z / shape.z};
  takesRuns_ = executable.entry().takesRuns && !launch.kernel->usesStack();
  blocks_.resize(shape.count());
  ranks_.resize(shape.count());
  for (uint32_t rank = 0; rank < blocks_.size(); ++rank) {
    if (!blocks_[rank]) blocks_[rank] = std::make_unique<LiveBlock>();
    blocks_[rank]->configure(launch, executable, parameters, ranks_, rank);
    ranks_[rank] = &blocks_[rank]->block();
  }
}

uint64_t LiveCluster::start(uint64_t index, uint64_t most) {
  const Dim3 cluster = clusters_.at(index);
  if (blocks_.size() == 1) {
    Block& block = blocks_.front()->block();
    block.run = takesRuns_ ? std::min<uint64_t>(most, clusters_.x - cluster.x) : 1;
    blocks_.front()->start(cluster);
    return block.run;
  }
  const Dim3 shape = launch_->cluster;
  for (uint32_t rank = 0; rank < blocks_.size(); ++rank) {
    const Dim3 within = shape.at(rank);
    blocks_[rank]->start({cluster.x * shape.x + within.x, cluster.y * shape.y + within.y,
                          cluster.z * shape.z + within.z});
  }
  return 1;
}

Pause LiveCluster::advance() {
  for (unsigned phase = 0; phase < kPhasesPerSlice; ++phase) {
    Pause pause = Pause::Finished;
    for (const auto& block : blocks_) pause = std::max(pause, block->advance());
    if (pause == Pause::Finished) return pause;

    if (std::ranges::all_of(blocks_, &LiveBlock::hasArrivedInCluster)) {
      for (const auto& block : blocks_) block->releaseClusterBarrier();
    } else if (pause == Pause::Blocked) {
      throw Fault(FaultKind::Deadlock,
                  "deadlock: every thread waits for another" + describeWaits());
    } else {
      return pause;
    }
  }
  return Pause::Preempted;
}

std::string LiveCluster::describeWaits() const {
  std::string text;
  for (const auto& block : blocks_) text += block->describeWaits();
  return text;
}

}  // namespace ocelot::executive
