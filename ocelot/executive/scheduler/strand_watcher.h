#pragma once

#include "ocelot/executive/scheduler/strand.h"
#include "ocelot/executive/services/accessor.h"

namespace ocelot::executive {

/// Tells observers of a strand's accesses in a collective that the scheduler executes. Of the
/// registers, only the instruction's operands can be read.
class StrandWatcher final : public AccessWatcher, trace::Registers {
 public:
  StrandWatcher(const Strand& strand, const Group& group) : strand_(strand), group_(group) {}

  void watch(std::span<const trace::Access> accesses) override;

 private:
  uint64_t read(ir::RegisterId id, unsigned lane, unsigned word) const override;
  const void* lanes(ir::RegisterId id) const override;

  const Strand& strand_;
  const Group& group_;
};

}  // namespace ocelot::executive
