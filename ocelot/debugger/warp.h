#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "ocelot/trace/events.h"
#include "ocelot/trace/geometry.h"

namespace ocelot::debugger {

using trace::hasLane;
using trace::kWarpSize;
using trace::laneBit;
using trace::LaneMask;

/// The last that was heard of some lanes.
struct Position {
  LaneMask lanes = 0;
  LaneMask executing = 0;
  /// Whether the instruction is complete.
  bool isDone = false;
  const ir::Function* function = nullptr;
  ir::BlockId basicBlock = 0;
  const ir::Instruction* instruction = nullptr;
  uint32_t frameBase = 0;
  /// The latest `Instruction::location` in this call that had a source line.
  uint32_t lineLocation = 0;
  std::vector<trace::CallSite> callers;
};

struct RegisterValue {
  /// As the instruction that wrote it saw it.
  ir::Type type = ir::Type::None;
  std::array<uint64_t, 2> words = {};
};

/// Where each lane of a warp is, and what its registers hold. Observers can read those of the
/// running warp alone, so this keeps a copy of every result.
class Warp {
 public:
  explicit Warp(LaneMask lanes) : lanes_(lanes) {}

  void arrive(const ir::Module& module, const trace::InstructionEvent& event);
  void complete(const ir::Module& module, const trace::InstructionEvent& event);

  LaneMask exitedLanes() const { return exited_; }
  LaneMask liveLanes() const { return lanes_ & ~exited_; }
  /// Of the lanes that have started and not exited.
  std::span<const Position> positions() const { return positions_; }
  const Position* positionOf(unsigned lane) const;
  /// The instruction that a lane at this position is in, or will come to next.
  const ir::Instruction& instructionAhead(const Position& position, unsigned lane) const;

  /// `depth` counts the function's callers. Empty if the lane has not written the register.
  std::optional<RegisterValue> read(size_t depth, const ir::Function& function, ir::RegisterId id,
                                    unsigned lane) const;
  const trace::FunctionSymbols& symbolsOf(size_t depth, const ir::Function& function) const;

 private:
  struct Register {
    LaneMask written = 0;
    ir::Type type = ir::Type::None;
    /// Lane by lane, of one word or for `.b128` of two.
    std::vector<uint64_t> words;
  };

  /// Lanes of a warp may be in different functions at one depth.
  struct Activation {
    size_t depth = 0;
    const ir::Function* function = nullptr;
    const trace::FunctionSymbols* symbols = nullptr;
    std::vector<Register> registers;
  };

  Position& moveTo(const ir::Module& module, const trace::InstructionEvent& event);
  Activation& activationOf(const trace::InstructionEvent& event);
  const Activation* find(size_t depth, const ir::Function& function) const;
  void copyResults(const trace::InstructionEvent& event);
  void forget(LaneMask lanes);

  LaneMask lanes_;
  LaneMask exited_ = 0;
  std::vector<Position> positions_;
  std::vector<Activation> activations_;
};

/// Whether an `Instruction::location` names a source line.
bool hasSourceLine(const ir::Module& module, uint32_t location);

}  // namespace ocelot::debugger
