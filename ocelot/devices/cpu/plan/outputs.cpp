#include "ocelot/devices/cpu/plan/outputs.h"

#include <algorithm>

#include "ocelot/analysis/loops.h"
#include "ocelot/devices/cpu/plan/access.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/ir/queries.h"

namespace ocelot::cpu {
namespace {

/// With as much input, this fills the last-level cache that a core of today has access to.
constexpr uint64_t kLargeBytes = uint64_t{16} << 20;
/// The most turns that a loop is taken to have, however large the allocation is.
constexpr uint64_t kMostTurns = 1024;

bool canSignal(const ir::Instruction& instruction) {
  if (instruction.does(ir::Synchronises)) return instruction.has("cluster");
  if (instruction.does(ir::Ordered | ir::Observes)) return true;
  return instruction.does(ir::WritesMemory) &&
         (instruction.opcode() != ir::Opcode::St || ir::isOrderedAccess(instruction));
}

}  // namespace

Outputs::Outputs(const ir::Function& kernel, const PointerParameters& pointers) {
  const analysis::ControlFlow flow(kernel);
  const analysis::Loops loops(flow);
  std::vector<Output> found(pointers.all().size());
  PointerSet stored = 0;
  PointerSet read = 0;
  for (ir::BlockId block = 0; block < kernel.blocks.size(); ++block) {
    for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
      if (canSignal(instruction)) return;
      const PointerSet origins = pointers.originsOf(instruction);
      (instruction.does(ir::WritesMemory) ? stored : read) |= origins;
      for (size_t index = 0; index < found.size(); ++index) {
        if ((origins >> index & 1) == 0) continue;
        found[index].bytesPerThread += Access::of(instruction)->bytes;
        found[index].isStoredInLoop |= loops.innermost[block] != analysis::kNoLoop;
      }
    }
  }
  all_ = stored & ~read;
  for (size_t index = 0; index < found.size(); ++index) {
    if ((all_ >> index & 1) == 0) continue;
    outputs_.push_back(found[index]);
    outputs_.back().pointer = pointers.all()[index];
  }
}

PointerSet Outputs::tooLargeToCache(const executive::Launch& launch) const {
  const uint64_t threads = std::min(launch.grid.count(), kLargeBytes) * launch.block.count();
  uint64_t bytes = 0;
  for (const Output& output : outputs_) {
    const uint64_t address = output.pointer.valueIn(launch.parameters);
    const executive::AccessibleRange range = launch.services->accessibleRange(address);
    if (!range.contains(address)) continue;
    bytes += std::min(threads * output.bytesPerThread * (output.isStoredInLoop ? kMostTurns : 1),
                      range.begin + range.bytes - address);
  }
  return bytes >= kLargeBytes ? all_ : 0;
}

}  // namespace ocelot::cpu
