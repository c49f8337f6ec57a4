#include "ocelot/devices/cpu/plan/plan.h"

#include "ocelot/devices/cpu/plan/flush_mode.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::cpu {
namespace {

constexpr unsigned kMostSmallLanes = 16;
constexpr size_t kLargestSmall = 500;

std::vector<bool> findReadRegisters(const ir::Function& function) {
  std::vector<bool> isRead(function.registers.size());
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.guard) isRead[instruction.guard->predicate] = true;
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.isRegister() && !operand.written) isRead[operand.id] = true;
      }
    }
  }
  return isRead;
}

/// Turns the scheduler's stops into those of a kernel in lockstep, if it is one.
Stops adapted(Stops stops, const std::optional<Lockstep>& lockstep,
              const analysis::Liveness& liveness, const analysis::Divergence& divergence) {
  if (!lockstep) return stops;
  if (lockstep->groups == 1U) stops.dropBarriers();
  for (ir::BlockId block = 0; block < lockstep->isSteppedHeader.size(); ++block) {
    if (lockstep->isSteppedHeader[block]) stops.addStep(block, liveness, divergence.frontiers());
  }
  return stops;
}

}  // namespace

Plan::Plan(const executive::Kernel& owner, const executive::BoundFunction& bound,
           const Variant& chosen, const PointerParameters& kernelPointers, bool hasTimeLimit)
    : kernel(owner),
      function(bound.code),
      frameBytes(bound.frameBytes),
      variant(chosen),
      pointers(kernelPointers),
      watchesTime(hasTimeLimit),
      lanes(chosen.grouping.lanes),
      layout(chosen.layoutFor(bound)),
      flow(function),
      liveness(function, flow),
      divergence(function, flow, liveness, layout),
      strides(function, divergence.rules(), layout),
      slopes(function, divergence.rules()),
      scheduledStops(kernel, function, flow, liveness, divergence.frontiers()),
      lockstep(Lockstep::prove({function, flow, liveness, divergence, strides, slopes,
                                scheduledStops, layout.hasLocalMemory},
                               variant)),
      stops(adapted(scheduledStops, lockstep, liveness, divergence)),
      frame(function, liveness, divergence, stops, lockstep, lanes),
      isSmall(lanes <= kMostSmallLanes && transforms::instructionCount(function) <= kLargestSmall),
      flushesInHardware(canFlushInHardware(function)),
      holdsRawNan(findRawNanRegisters(function)),
      isRead(findReadRegisters(function)) {}

}  // namespace ocelot::cpu
