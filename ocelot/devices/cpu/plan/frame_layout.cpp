#include "ocelot/devices/cpu/plan/frame_layout.h"

#include <algorithm>

#include "hydrazine/bits.h"

namespace ocelot::cpu {
namespace {

using analysis::Shape;
using hydrazine::roundUp;
using ir::Opcode;

/// The most instructions that one read of a register may repeat.
constexpr unsigned kRecomputeLimit = 12;

/// Finds the scalar registers that are cheaper to compute again than to keep. LLVM then also sees
/// which of them are the same for the whole block, and takes those out of the loop over groups.
class Recomputation {
 public:
  Recomputation(const ir::Function& function, const analysis::Divergence& divergence)
      : definitions_(function.registers.size()), costs_(function.registers.size(), kNever) {
    std::vector<unsigned> writes(function.registers.size());
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        for (const ir::Operand& operand : instruction.operands) {
          if (operand.written && operand.isRegister()) ++writes[operand.id];
        }
      }
    }
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (!isCheap(instruction)) continue;
        const ir::RegisterId id = instruction.operands.front().id;
        const Shape& shape = divergence.shapeOf(id);
        if (writes[id] != 1 || !(shape.isAffine() || shape.affineIndex)) continue;
        definitions_[id] = &instruction;
        costs_[id] = costOf(instruction);
      }
    }
  }

  /// Marks the register, and those that it is computed from, if it qualifies.
  bool apply(ir::RegisterId id, std::vector<Storage>& storage) const {
    if (costs_[id] > kRecomputeLimit) return false;
    storage[id] = {.kind = Storage::Kind::Recomputed, .definition = definitions_[id]};
    for (const ir::Operand& operand : definitions_[id]->operands) {
      if (operand.isRegister() && !operand.written) apply(operand.id, storage);
    }
    return true;
  }

 private:
  static constexpr unsigned kNever = kRecomputeLimit + 1;

  /// These all compile to straight code without a call.
  static bool isCheap(const ir::Instruction& instruction) {
    const auto& operands = instruction.operands;
    if (instruction.guard || operands.empty() || !operands.front().isRegister() ||
        operands.front().listed || operands.back().implicit || operands.back().listed) {
      return false;
    }
    const auto isInteger = [](ir::Type type) {
      return type == ir::Type::B32 || type == ir::Type::U32 || type == ir::Type::S32 ||
             type == ir::Type::B64 || type == ir::Type::U64 || type == ir::Type::S64;
    };
    switch (instruction.opcode()) {
      case Opcode::Ld:
        return instruction.mnemonic->space() == ir::Space::Param && operands[1].isImmediate() &&
               operands[1].value % ir::bytesOf(instruction.type()) == 0;
      case Opcode::Cvta:
        return instruction.mnemonic->space() == ir::Space::Global && isInteger(instruction.type());
      case Opcode::Mov:
      case Opcode::Cvt:
      case Opcode::Add:
      case Opcode::Sub:
      case Opcode::Mul:
      case Opcode::Mad:
      case Opcode::Shl:
      case Opcode::Shr:
      case Opcode::And:
      case Opcode::Or:
      case Opcode::Xor:
      case Opcode::Neg:
      case Opcode::Not:
        return std::ranges::all_of(instruction.mnemonic->types, isInteger) &&
               !instruction.has("sat") && !instruction.has("hi");
      default:
        return false;
    }
  }

  unsigned costOf(const ir::Instruction& instruction) const {
    unsigned cost = 1;
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.written) continue;
      if (operand.isRegister()) cost += costs_[operand.id];
      if (operand.kind == ir::Operand::Kind::Special && operand.special() > ir::Special::LaneId) {
        cost += kNever;
      }
    }
    return std::min(cost, kNever);
  }

  std::vector<const ir::Instruction*> definitions_;
  std::vector<unsigned> costs_;
};

/// The homes of a register, without their offsets.
std::vector<Home> homesFor(ir::Type type, const Shape& shape) {
  if (shape.isIndexed()) {
    return {{Home::Kind::Scalar, 8},
            {shape.affineIndex ? Home::Kind::Scalar : Home::Kind::Vector, 4}};
  }
  const auto bytes = static_cast<uint8_t>(ir::bytesOf(type));
  if (shape.isAffine()) return {{Home::Kind::Scalar, bytes}};
  return {type == ir::Type::Pred ? Home{Home::Kind::Bits, 4} : Home{Home::Kind::Vector, bytes}};
}

}  // namespace

FrameLayout::FrameLayout(const ir::Function& function, const analysis::Liveness& liveness,
                         const analysis::Divergence& divergence, const Stops& stops,
                         const std::optional<Lockstep>& lockstep, unsigned lanes)
    : storage(function.registers.size()) {
  hydrazine::BitSet crossesBlocks(function.registers.size());
  for (const hydrazine::BitSet& live : liveness.liveIn) crossesBlocks |= live;
  for (const Stop& stop : stops.all()) {
    if (stop.point.kind != executive::Point::Kind::Collective) continue;
    // The results come from the code itself, or from the scheduler.
    for (const ir::Operand& operand : stop.point.instruction->operands) {
      if (operand.written && operand.isRegister()) crossesBlocks.set(operand.id);
    }
  }
  hydrazine::forEachMember(crossesBlocks,
                           [&](ir::RegisterId id) { storage[id].kind = Storage::Kind::Variable; });

  hydrazine::BitSet crossesStops(function.registers.size());
  hydrazine::BitSet crossesSteps(function.registers.size());
  size_t frontierSize = 0;
  size_t mailboxSize = 0;
  for (const Stop& stop : stops.all()) {
    for (const ir::RegisterId id : stop.live) {
      crossesStops.set(id);
      if (stop.isStep) crossesSteps.set(id);
    }
    frontierSize = std::max(frontierSize, stop.frontier.size());
    const ir::Instruction* instruction = stop.point.instruction;
    if (instruction && stop.point.kind != executive::Point::Kind::Poll &&
        !executive::isPlainBarrier(*instruction)) {
      mailboxSize = std::max(mailboxSize, instruction->operands.size());
    }
  }

  std::vector<std::vector<Home>> registerHomes(function.registers.size());
  const Recomputation recomputation(function, divergence);
  hydrazine::forEachMember(crossesStops, [&](ir::RegisterId id) {
    const Shape& shape = divergence.shapeOf(id);
    if (shape.constant || recomputation.apply(id, storage)) return;
    if (lockstep && lockstep->isCommon[id] && !crossesSteps[id] &&
        ir::bitsOf(function.registers[id].type) <= 64) {
      storage[id] = {.kind = Storage::Kind::Common, .offset = 8 * commonCount++};
      return;
    }
    storage[id].kind = Storage::Kind::Frame;
    registerHomes[id] = homesFor(function.registers[id].type, shape);
  });

  // Scalars come first, to share the header's cache line.
  bytes = offsetof(executive::Frame, localBase) + sizeof(uint32_t);
  for (const bool vectors : {false, true}) {
    for (std::vector<Home>& parts : registerHomes) {
      for (Home& home : parts) {
        if ((home.kind == Home::Kind::Vector) != vectors) continue;
        const uint32_t size = vectors ? home.bytes * lanes : home.bytes;
        home.offset = roundUp(bytes, std::min<uint32_t>(size, alignof(executive::Frame)));
        bytes = home.offset + size;
      }
    }
  }
  waitingOffset = roundUp(bytes, sizeof(uint32_t));
  streamsOffset = roundUp(waitingOffset + frontierSize * sizeof(uint32_t), sizeof(uint64_t));
  const size_t streams = lockstep ? lockstep->streams.size() : 0;
  mailboxOffset = roundUp(streamsOffset + streams * sizeof(uint64_t), alignof(executive::Frame));
  bytes = mailboxOffset + mailboxSize * executive::kMailboxStride;

  for (ir::RegisterId id = 0; id < storage.size(); ++id) {
    if (registerHomes[id].empty()) continue;
    storage[id].offset = registerHomes[id].front().offset;
    storage[id].indexOffset = registerHomes[id].back().offset;
  }
  for (const Stop& stop : stops.all()) {
    std::vector<Home>& live = homes.emplace_back();
    for (const ir::RegisterId id : stop.live) {
      live.insert(live.end(), registerHomes[id].begin(), registerHomes[id].end());
    }
  }
}

}  // namespace ocelot::cpu
