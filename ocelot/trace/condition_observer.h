#pragma once

#include "ocelot/trace/events.h"

namespace ocelot::trace {

/// A further base for an `Observer` that follows the conditional nodes of graphs.
class ConditionObserver {
 public:
  /// A node is about to read its handle, which is the address of a word of `Internal` memory.
  virtual void conditionRead(const StreamMemoryEvent& word) = 0;

 protected:
  ~ConditionObserver() = default;
};

}  // namespace ocelot::trace
