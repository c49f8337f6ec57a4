#include "ocelot/checkers/model/operations.h"

#include <algorithm>
#include <limits>

#include "hydrazine/error.h"

namespace ocelot::checkers {

Operation& Operations::add(const trace::LaunchEvent& launch) {
  Operation& operation = add(launch.name, launch.order.point, trace::volumeOf(launch.grid));
  operation.grid = launch.grid;
  operation.block = launch.block;
  operation.isLaunch = true;
  return operation;
}

Operation& Operations::add(const trace::CopyEvent& copy) {
  const char* name = copy.source == 0        ? "fill"
                     : copy.destination == 0 ? "conditional node"
                                             : "copy";
  return add(name, copy.order.point, 1);
}

Operation& Operations::add(std::string_view name, trace::StreamPoint point, uint64_t blocks) {
  if (blocks > std::numeric_limits<BlockNumber>::max() - next_) {
    throw hydrazine::Error("the checks cannot follow more than 2^32 blocks in one run");
  }
  auto known = names_.find(name);
  if (known == names_.end()) known = names_.emplace(name).first;
  operations_.push_back({.name = &*known,
                         .point = point,
                         .firstBlock = next_,
                         .blocks = static_cast<uint32_t>(blocks)});
  next_ += blocks;
  return operations_.back();
}

const Operation& Operations::holding(BlockNumber number) const {
  return *std::prev(std::ranges::upper_bound(operations_, number, {}, &Operation::firstBlock));
}

}  // namespace ocelot::checkers
