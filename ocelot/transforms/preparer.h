#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/ir/module.h"

namespace ocelot::transforms {

/// Runs the two standard pipelines over the functions of a module as they are asked for, and keeps
/// the results, which all of its kernels share. Thread-safe.
class Preparer {
 public:
  /// `module` must outlive this object. `fuses` says whether to run `fuseMultiplyAdd`.
  Preparer(const ir::Module& module, bool fuses);

  const analysis::CallGraph& calls() const { return calls_; }

  /// As written, but for `normalise`, fusion, `lowerCalls` and the order of the blocks.
  const ir::Function& faithful(uint32_t index);

  /// The same results for each thread, with calls inlined, variables in registers where they can
  /// be, and guards only on pure instructions and `bra`.
  const ir::Function& optimised(uint32_t index);

 private:
  using Cache = std::vector<std::unique_ptr<const ir::Function>>;

  std::unique_ptr<ir::Function> lowered(uint32_t index, bool keepsProducts) const;
  /// Inlines and cleans up. The callees that are not recursive must be in `simplified_`.
  std::unique_ptr<ir::Function> simplify(uint32_t index) const;

  const ir::Module& module_;
  bool fuses_;
  analysis::CallGraph calls_;
  std::mutex mutex_;
  Cache faithful_;
  Cache simplified_;
  Cache optimised_;
};

}  // namespace ocelot::transforms
