#pragma once

#include <deque>
#include <set>
#include <string>

#include "ocelot/checkers/model/ids.h"
#include "ocelot/trace/events.h"

namespace ocelot::checkers {

/// A launch, a copy or a fill, as it is remembered.
struct Operation {
  /// The kernel, or else "copy", "fill" or "conditional node", which is a copy to nowhere.
  const std::string* name = nullptr;
  /// The grid that has queued it, if any.
  const Operation* parent = nullptr;
  trace::StreamPoint point;
  BlockNumber firstBlock = 0;
  uint32_t blocks = 1;
  trace::Coordinates grid = {1, 1, 1};
  trace::Coordinates block = {1, 1, 1};
  bool isLaunch = false;

  bool holds(BlockNumber number) const { return number - firstBlock < blocks; }
};

/// All operations so far.
class Operations {
 public:
  /// Throws `hydrazine::Error` when the blocks can no longer be numbered.
  Operation& add(const trace::LaunchEvent& launch);
  Operation& add(const trace::CopyEvent& copy);

  /// `number` must be a block of one.
  const Operation& holding(BlockNumber number) const;

 private:
  Operation& add(std::string_view name, trace::StreamPoint point, uint64_t blocks);

  std::deque<Operation> operations_;
  std::set<std::string, std::less<>> names_;
  BlockNumber next_ = 1;
};

}  // namespace ocelot::checkers
