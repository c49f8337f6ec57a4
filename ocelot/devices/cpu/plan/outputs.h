#pragma once

#include <vector>

#include "ocelot/devices/cpu/plan/pointer_parameters.h"
#include "ocelot/executive/launch.h"

namespace ocelot::cpu {

/// The pointer parameters through which a kernel only stores. An ordinary store first reads its
/// cache line, which is wasted on an array that leaves the caches before anything uses it.
///
/// Stores that pass the caches by are not kept in order, so a kernel has no outputs in this sense
/// if it can tell anyone outside its block that it has stored.
class Outputs {
 public:
  Outputs(const ir::Function& kernel, const PointerParameters& pointers);

  /// All of them if the launch will store that much through them together; otherwise none.
  PointerSet tooLargeToCache(const executive::Launch& launch) const;

 private:
  struct Output {
    PointerParameters::Pointer pointer;
    /// Of its stores, if each runs once.
    uint64_t bytesPerThread = 0;
    bool isStoredInLoop = false;
  };

  std::vector<Output> outputs_;
  PointerSet all_ = 0;
};

}  // namespace ocelot::cpu
