#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <vector>

#include "ocelot/devices/emulator/register_layout.h"
#include "ocelot/executive/routine.h"
#include "ocelot/executive/service.h"

namespace ocelot::emulator {

using executive::PointId;
using semantics::kWarpSize;
using semantics::LaneMask;

/// An index into `Program::steps`. Diverged lanes run in this order, lowest first.
using Position = uint32_t;

/// No instruction has more operands that hold values.
constexpr size_t kMostOperands = 64;

/// Where the lanes of an operand are. Frames move, so an array in one is known by its offset.
class ArrayRef {
 public:
  ArrayRef() = default;
  static ArrayRef inFrame(size_t offset) { return ArrayRef(offset + 1); }
  static ArrayRef fixed(const void* array) { return ArrayRef(reinterpret_cast<uintptr_t>(array)); }

  /// Without a branch, which would be taken at random.
  void* resolve(executive::Frame& frame) const {
    const uintptr_t base = reinterpret_cast<uintptr_t>(&frame) - 1;
    return reinterpret_cast<void*>(bits_ + (base & -(bits_ & 1)));
  }

  /// The same for two that lie side by side.
  static void resolveTwo(const ArrayRef* arrays, executive::Frame& frame, void** addresses) {
    using Two = uintptr_t __attribute__((vector_size(2 * sizeof(uintptr_t))));
    Two bits = {arrays[0].bits_, arrays[1].bits_};
    bits += (reinterpret_cast<uintptr_t>(&frame) - 1) & -(bits & 1);
    std::memcpy(static_cast<void*>(addresses), &bits, sizeof bits);
  }

 private:
  explicit ArrayRef(uintptr_t bits) : bits_(bits) {}

  /// Arrays are aligned, so the lowest bit is free to mark an offset.
  uintptr_t bits_ = 0;
};

/// Nearly all instructions have no more operands than this.
constexpr size_t kQuickOperands = 4;

/// Moves a value between a register and the temporary that stands for it in one instruction.
struct Conversion {
  void (*function)(void* to, const void* from, LaneMask lanes) = nullptr;
  ArrayRef to;
  ArrayRef from;
};

/// A way out of a branch.
struct Edge {
  Position target = 0;
  /// The `Poll` point at the target, if the edge goes round a polling loop; else `kEntryPoint`.
  PointId poll = executive::kEntryPoint;
  /// The target is a `ret` or `exit` without a guard, which lanes need not wait to execute.
  bool leaves = false;
};

/// One decoded instruction.
struct Step {
  enum class Kind : uint8_t {
    /// Runs `operation` or else `service`.
    Plain,
    /// The same if its members are all there; otherwise it stops at `point`.
    Collective,
    /// A barrier or a call: always stops at `point`.
    Stop,
    /// The first edge is taken, and the second leads to the next step.
    Branch,
    /// `brx.idx`: an edge for each label, and then one to the next step.
    Switch,
    Return,
    /// Also a kernel's `ret`.
    Exit,
    Trap,
  };

  /// A copy of the operands, if it is quick.
  std::array<ArrayRef, kQuickOperands> quickOperands;
  /// It is `Plain`, with few operands, no guard and no conversions.
  bool isQuick = false;
  Kind kind = Kind::Plain;
  uint8_t operandCount = 0;
  /// How many conversions come before the instruction, and how many after it.
  uint8_t conversionsBefore = 0;
  uint8_t conversionsAfter = 0;
  /// The frame offset of the guard, or 0, and the lanes of its value to flip.
  uint32_t guard = 0;
  LaneMask guardFlip = 0;
  uint32_t firstOperand = 0;
  semantics::Operation operation;
  executive::Service service;
  const ir::Instruction* instruction = nullptr;
  uint32_t firstConversion = 0;
  uint32_t firstEdge = 0;
  PointId point = executive::kEntryPoint;
  ir::BlockId block = 0;
};

/// An immediate in all lanes.
struct alignas(64) Constant {
  std::array<std::byte, kWarpSize * kWidestLaneBytes> lanes;
};

/// A function as the interpreter runs it. Its frame holds, in this order, the header, the
/// `WaitingLanes`, the registers, the temporaries and the mailbox.
struct Program {
  const ir::Module* module = nullptr;
  const ir::Function* function = nullptr;
  const trace::FunctionSymbols* symbols = nullptr;
  std::vector<Step> steps;
  std::vector<ArrayRef> operands;
  std::vector<Conversion> conversions;
  std::vector<Edge> edges;
  std::deque<Constant> constants;
  std::vector<executive::Point> points;
  /// By point.
  std::vector<Position> pointPositions;
  RegisterLayout registers;
  size_t mailboxOffset = 0;
  size_t frameBytes = 0;
};

}  // namespace ocelot::emulator
