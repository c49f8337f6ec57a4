#include "ocelot/checkers/race/write_plan.h"

#include "ocelot/analysis/graph.h"

namespace ocelot::checkers {
namespace {

using PointerRule = PointerPlan::Rule;

bool mayWriteGlobal(const ir::Instruction& instruction) {
  const ir::Space space = instruction.mnemonic->space();
  return instruction.does(ir::WritesMemory) && space != ir::Space::Shared &&
         space != ir::Space::SharedCluster && space != ir::Space::Local;
}

}  // namespace

WritePlan::WritePlan(const std::vector<Step>& steps, const PointerPlan& pointers,
                     size_t symbolCount) {
  // From each slot to those that it is made from. Slot 0 leads to the addresses that are written.
  analysis::Graph sources(pointers.slotCount);
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    const PointerPlan::Entry& entry = pointers.entries[index];
    if (step.role == Role::Call || step.releases || step.isBulk) isComplete = false;
    if (mayWriteGlobal(*step.instruction)) {
      sources[0].push_back(entry.written);
      if (entry.written == 0) isComplete = false;
    }
    if (step.role != Role::Compute || entry.result == 0) continue;
    sources[entry.result].push_back(entry.a);
    if (entry.rule != PointerRule::Offset) sources[entry.result].push_back(entry.b);
  }

  std::vector<bool> isWritten(pointers.slotCount);
  for (const uint32_t slot : analysis::DepthFirst(sources, 0).postOrder)
    isWritten[slot] = slot != 0;
  for (uint32_t symbol = 0; symbol < symbolCount; ++symbol) {
    if (isWritten[PointerPlan::kFirstSymbol + symbol]) symbols.push_back(symbol);
  }
  for (size_t index = 0; index < steps.size(); ++index) {
    if (pointers.entries[index].rule != PointerRule::Load) continue;
    const Step& step = steps[index];
    uint32_t offset = step.instruction->at(1).front().value;
    for (const ir::Operand& result : step.instruction->at(0)) {
      if (result.isRegister() && isWritten[pointers.slots[result.id]]) {
        parameters.push_back(offset);
        if (!step.readsParameter) isComplete = false;
      }
      offset += sizeof(uint64_t);
    }
  }
}

}  // namespace ocelot::checkers
