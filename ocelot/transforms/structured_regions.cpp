#include "ocelot/transforms/structured_regions.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace ocelot::transforms {
namespace {

using analysis::kNoBlock;
using ir::BlockId;

class Folder {
 public:
  Folder(const analysis::ControlFlow& flow, StructuredRegions& regions)
      : successors_(regions.successors),
        foldedInto_(regions.regionOf),
        edgesTo_(successors_.size()) {
    edgesTo_[0] = 1;
    for (const BlockId block : flow.reversePostOrder) {
      foldedInto_[block] = block;
      for (const BlockId next : successors_[block]) ++edgesTo_[next];
    }
  }

  /// What `region` dominates must have had its turn.
  void grow(BlockId region) {
    while (foldDeadEnds(region) || foldLoop(region) || foldSequence(region) || foldChoice(region)) {
    }
  }

 private:
  /// Whether `region`, which leads to `next`, is the only way there.
  bool owns(BlockId region, BlockId next) const { return next != region && edgesTo_[next] == 1; }

  /// Where `next` leads, if it can be an arm of `region`; otherwise `next` itself.
  BlockId beyond(BlockId region, BlockId next) const {
    return owns(region, next) && successors_[next].size() == 1 ? successors_[next].front() : next;
  }

  bool foldDeadEnds(BlockId region) {
    return 0 != std::erase_if(successors_[region], [&](BlockId next) {
             if (!owns(region, next) || !successors_[next].empty()) return false;
             foldedInto_[next] = region;
             return true;
           });
  }

  bool foldLoop(BlockId region) {
    std::vector<BlockId>& targets = successors_[region];
    const auto back =
        std::ranges::find_if(targets, [&](BlockId next) { return beyond(region, next) == region; });
    if (targets.size() > 2 || back == targets.end()) return false;
    foldedInto_[*back] = region;
    targets.erase(back);
    --edgesTo_[region];
    return true;
  }

  bool foldSequence(BlockId region) {
    std::vector<BlockId>& targets = successors_[region];
    if (targets.size() != 1 || !owns(region, targets.front())) return false;
    const BlockId next = targets.front();
    foldedInto_[next] = region;
    targets = std::move(successors_[next]);
    return true;
  }

  bool foldChoice(BlockId region) {
    std::vector<BlockId>& targets = successors_[region];
    if (targets.size() < 2) return false;
    const BlockId join = beyond(region, targets.front());
    if (!std::ranges::all_of(targets, [&](BlockId next) { return beyond(region, next) == join; })) {
      return false;
    }
    for (const BlockId next : targets) {
      if (next != join) foldedInto_[next] = region;
    }
    edgesTo_[join] -= targets.size() - 1;
    targets = {join};
    return true;
  }

  std::vector<std::vector<BlockId>>& successors_;
  std::vector<BlockId>& foldedInto_;
  std::vector<uint32_t> edgesTo_;
};

}  // namespace

StructuredRegions::StructuredRegions(const analysis::ControlFlow& flow)
    : regionOf(flow.successors.size(), kNoBlock), successors(flow.successors) {
  Folder folder(flow, *this);
  for (const BlockId block : std::views::reverse(flow.reversePostOrder)) folder.grow(block);
  for (const BlockId block : flow.reversePostOrder) {
    regionOf[block] = regionOf[regionOf[block]];
    if (regionOf[block] == block) entries.push_back(block);
  }
  std::ranges::sort(entries);
}

}  // namespace ocelot::transforms
