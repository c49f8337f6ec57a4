#include "ocelot/checkers/model/threads.h"

#include "hydrazine/bits.h"

namespace ocelot::checkers {
namespace {

uint64_t clusterKey(trace::Coordinates index, const trace::LaunchEvent& launch) {
  return trace::linearIndex(trace::peerInCluster(index, 0, launch.cluster), launch.grid);
}

void startWarps(Block& block, uint32_t threads) {
  block.warps.resize((threads + kWarpSize - 1) / kWarpSize);
  for (uint32_t index = 0; Warp & warp : block.warps) {
    warp.index = index++;
    warp.alive = static_cast<LaneMask>(hydrazine::lowBits(threads - warp.index * kWarpSize));
    warp.entering = warp.alive;
    warp.meeting = 0;
    warp.undefinedLocals.clear();
    warp.localPointers.clear();
    warp.order = {};
  }
}

}  // namespace

Block& Launch::begin(const trace::BlockEvent& begun) {
  std::unique_ptr<Cluster>& cluster = clusters[clusterKey(begun.index, *event)];
  if (!cluster) {
    if (spare.empty()) spare.push_back(std::make_unique<Cluster>());
    cluster = std::move(spare.back());
    spare.pop_back();
    cluster->running = trace::volumeOf(event->cluster);
    cluster->blocks.resize(cluster->running);
    cluster->order = {};
  }
  std::unique_ptr<Block>& block = cluster->blocks[begun.clusterRank];
  if (block) {
    block->shadow.history.clear();
    block->shadow.undefined.undefineAll();
  } else {
    block = std::make_unique<Block>();
    block->shadow.history.reset(begun.shared.size());
    block->shadow.undefined.reset(begun.shared.size(), true);
  }
  block->number = operation->firstBlock + trace::linearIndex(begun.index, event->grid);
  block->index = begun.index;
  block->hasEnded = false;
  block->cluster = cluster.get();
  block->shared = begun.shared;
  block->localBytes = begun.localBytes;
  block->interval.reset(begun.shared.size(), cluster->blocks.size() == 1);
  block->arrivals.clear();
  block->order = {.known = known};
  startWarps(*block, trace::volumeOf(event->block));
  return *(blocks[block->number] = block.get());
}

void Launch::end(const trace::BlockEvent& ended) {
  Block& block = blockAt(ended.index);
  block.hasEnded = true;
  if (--block.cluster->running != 0) return;
  for (const auto& member : block.cluster->blocks) blocks.erase(member->number);
  spare.push_back(std::move(clusters.extract(clusterKey(ended.index, *event)).mapped()));
}

Block& Launch::blockAt(trace::Coordinates index) const {
  return *blocks.at(operation->firstBlock + trace::linearIndex(index, event->grid));
}

}  // namespace ocelot::checkers
