#include "ocelot/devices/cpu/plan/plan.h"

namespace ocelot::cpu {
namespace {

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

}  // namespace

Plan::Plan(const executive::Kernel& owner, const executive::BoundFunction& bound,
           const Variant& chosen)
    : kernel(owner),
      function(bound.code),
      frameBytes(bound.frameBytes),
      variant(chosen),
      lanes(chosen.grouping.lanes),
      flow(function),
      liveness(function, flow),
      divergence(function, flow, liveness, chosen.layoutFor(bound)),
      stops(kernel, function, flow, liveness, divergence.frontiers()),
      frame(function, liveness, divergence, stops, lanes),
      holdsRawNan(findRawNanRegisters(function)),
      isRead(findReadRegisters(function)) {}

}  // namespace ocelot::cpu
