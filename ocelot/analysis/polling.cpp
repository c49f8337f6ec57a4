#include "ocelot/analysis/polling.h"

#include <algorithm>

#include "ocelot/analysis/loops.h"
#include "ocelot/ir/queries.h"

namespace ocelot::analysis {
namespace {

using ir::Opcode;
using ir::Space;

/// Values are followed through registers, and through these, each taken as a single cell.
enum Memory : uint32_t { Private, Shared, Global, kMemories };

bool canTouch(const ir::Instruction& instruction, uint32_t memory) {
  const std::vector<Space>& spaces = instruction.mnemonic->spaces;
  return spaces.empty() || std::ranges::any_of(spaces, [&](Space space) {
           if (space == Space::Local || space == Space::Param) return memory == Private;
           if (space == Space::Shared || space == Space::SharedCluster) return memory == Shared;
           return space == Space::Global && memory == Global;
         });
}

bool observes(const ir::Instruction& instruction) {
  if (instruction.does(ir::Observes) || instruction.opcode() == Opcode::Call) return true;
  if (instruction.opcode() == Opcode::Ld) return instruction.has("cv") || instruction.has("cg");
  return ir::readsClock(instruction);
}

/// Programs write these to make the compiler repeat a plain load.
bool refreshesLoads(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  return opcode == Opcode::Membar || opcode == Opcode::Fence || opcode == Opcode::Nanosleep;
}

bool loadsFromOthers(const ir::Instruction& instruction) {
  return instruction.opcode() == Opcode::Ld &&
         (canTouch(instruction, Shared) || canTouch(instruction, Global));
}

/// Follows what a loop observes to the instructions that use it. The order of the instructions
/// does not matter, since the loop repeats them. Cells are the registers and then the memories.
class Tracker {
 public:
  Tracker(const ir::Function& function, const ControlFlow& flow, const Loops& loops)
      : function_(function),
        flow_(flow),
        loops_(loops),
        firstMemory_(function.registers.size()),
        readers_(firstMemory_ + kMemories),
        taintedIn_(readers_.size(), kNoLoop) {
    for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
      if (loops.innermost[block] == kNoLoop) continue;
      for (const ir::Instruction& instruction : function.blocks[block].instructions) {
        addReader({block, &instruction});
      }
    }
  }

  bool polls(LoopId loop) {
    pending_.clear();
    const std::vector<const ir::Instruction*> sources = sourcesIn(loop);
    // Only a callee can end such a loop.
    if (!sources.empty() && isEndless(loop)) return true;
    for (const ir::Instruction* source : sources) {
      taintResults(*source, loop, source->opcode() == Opcode::Call);
    }
    while (!pending_.empty()) {
      const uint32_t cell = pending_.back();
      pending_.pop_back();
      for (const auto& [block, instruction] : readers_[cell]) {
        if (!loops_.contains(loop, block)) continue;
        if (instruction->does(ir::Terminates)) return true;
        taintResults(*instruction, loop, instruction->does(ir::WritesMemory));
      }
    }
    return false;
  }

 private:
  struct Reader {
    ir::BlockId block;
    const ir::Instruction* instruction;
  };

  void addReader(const Reader& reader) {
    const ir::Instruction& instruction = *reader.instruction;
    if (instruction.guard) readers_[instruction.guard->predicate].push_back(reader);
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.isRegister() && !operand.written) readers_[operand.id].push_back(reader);
    }
    if (!instruction.does(ir::ReadsMemory)) return;
    for (uint32_t memory = 0; memory < kMemories; ++memory) {
      if (canTouch(instruction, memory)) readers_[firstMemory_ + memory].push_back(reader);
    }
  }

  std::vector<const ir::Instruction*> sourcesIn(LoopId loop) const {
    std::vector<const ir::Instruction*> sources;
    std::vector<const ir::Instruction*> plainLoads;
    bool refreshed = false;
    for (const ir::BlockId block : loops_.loops[loop].blocks) {
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        refreshed = refreshed || refreshesLoads(instruction);
        if (observes(instruction)) {
          sources.push_back(&instruction);
        } else if (loadsFromOthers(instruction)) {
          plainLoads.push_back(&instruction);
        }
      }
    }
    if (refreshed) sources.insert(sources.end(), plainLoads.begin(), plainLoads.end());
    return sources;
  }

  bool isEndless(LoopId loop) const {
    return std::ranges::all_of(loops_.loops[loop].blocks, [&](ir::BlockId block) {
      return !flow_.canLeave[block] &&
             std::ranges::all_of(flow_.successors[block],
                                 [&](ir::BlockId next) { return loops_.contains(loop, next); });
    });
  }

  void taintResults(const ir::Instruction& instruction, LoopId loop, bool memoryToo) {
    const auto taint = [&](uint32_t cell) {
      if (taintedIn_[cell] != loop) pending_.push_back(cell);
      taintedIn_[cell] = loop;
    };
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.isRegister() && operand.written) taint(operand.id);
    }
    for (uint32_t memory = 0; memoryToo && memory < kMemories; ++memory) {
      if (canTouch(instruction, memory)) taint(firstMemory_ + memory);
    }
  }

  const ir::Function& function_;
  const ControlFlow& flow_;
  const Loops& loops_;
  uint32_t firstMemory_;
  std::vector<std::vector<Reader>> readers_;
  /// By cell: the last loop in which it held something observed.
  std::vector<LoopId> taintedIn_;
  std::vector<uint32_t> pending_;
};

}  // namespace

Polling::Polling(const ir::Function& function, const ControlFlow& flow)
    : isPollingHeader(function.blocks.size()) {
  const Loops loops(flow);
  if (loops.loops.empty()) return;
  Tracker tracker(function, flow, loops);
  for (LoopId loop = 0; loop < loops.loops.size(); ++loop) {
    isPollingHeader[loops.loops[loop].header] = tracker.polls(loop);
  }
}

}  // namespace ocelot::analysis
