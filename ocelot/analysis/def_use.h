#pragma once

#include <vector>

#include "ocelot/analysis/graph.h"
#include "ocelot/analysis/values.h"

namespace ocelot::analysis {

/// Def-use chains. They are kept in the linear form of `Values`, and spelled out on request, since
/// n writes that reach n reads make n * n chains. Instructions are indices into `Values::steps`.
class DefUse {
 public:
  DefUse(const ir::Function& function, Manager& analyses);

  /// The instructions that may read a value, be it after phis and guarded writes; sorted.
  std::vector<uint32_t> usesOf(ValueId value) const;

  /// The results and entry values that a read of `value` may see; sorted.
  std::vector<ValueId> definitionsOf(ValueId value) const;

 private:
  const Values& values_;
  /// By value: the instructions that read it as an operand or a guard.
  Graph readers_;
  /// By value: the phis and guarded results that may pass it on, and the reverse.
  Graph flowsInto_;
  Graph flowsFrom_;
};

}  // namespace ocelot::analysis
