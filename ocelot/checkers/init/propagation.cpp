#include "ocelot/checkers/init/propagation.h"

#include <algorithm>
#include <cstring>

#include "hydrazine/bits.h"

namespace ocelot::checkers {
namespace {

using hydrazine::lowBits;
using hydrazine::SetBits;
using Propagation = InitPlan::Rule;

constexpr uint64_t kAllBits = ~uint64_t{0};

/// An operand in one lane.
struct Bits {
  uint64_t value = 0;
  uint64_t undefined = 0;

  bool isZero() const { return (value | undefined) == 0; }
};

Bits bitsIn(const Cursor& at, size_t index, unsigned lane) {
  const auto& operands = at.step->instruction->operands;
  if (index >= operands.size()) return {};
  const ir::Operand& operand = operands[index];
  const uint64_t mask = lowBits(ir::bitsOf(operand.type));
  return {valueOf(*at.event, operand, lane) & mask,
          operand.isRegister() ? at.frame->undefined.get(operand.id, lane).bits & mask : 0};
}

OriginId originIn(const Cursor& at, unsigned lane) {
  for (const ir::RegisterId source : at.step->sources) {
    if (const Undefined value = at.frame->undefined.get(source, lane); value.bits != 0)
      return value.origin;
  }
  return 0;
}

/// The bits that some choice of the undefined ones makes 0, and another 1.
uint64_t bitwise(uint8_t table, Bits a, Bits b, Bits c) {
  const auto canBe = [](Bits bits, bool one) {
    return bits.undefined | (one ? bits.value : ~bits.value);
  };
  std::array<uint64_t, 2> outcomes = {};
  for (unsigned row = 0; row < 8; ++row) {
    outcomes[table >> row & 1] |=
        canBe(a, (row & 4) != 0) & canBe(b, (row & 2) != 0) & canBe(c, (row & 1) != 0);
  }
  return outcomes[0] & outcomes[1];
}

uint64_t upwards(uint64_t bits) { return bits | (0 - bits); }

/// Whether the defined bits leave the outcome of an integer comparison open.
bool isOpen(const ir::Instruction& instruction, Bits a, Bits b) {
  const uint64_t undefined = a.undefined | b.undefined;
  if (instruction.has("eq") || instruction.has("ne"))
    return undefined != 0 && ((a.value ^ b.value) & ~undefined) == 0;
  const uint64_t sign =
      ir::isSigned(instruction.type()) ? uint64_t{1} << (ir::bitsOf(instruction.type()) - 1) : 0;
  // Each comparison is `a < b` or `b < a`, or the opposite of one.
  if (std::ranges::any_of(std::array{"gt", "le", "hi", "ls"},
                          [&](const char* word) { return instruction.has(word); }))
    std::swap(a, b);
  const auto least = [&](Bits bits) { return (bits.value ^ sign) & ~bits.undefined; };
  const auto greatest = [&](Bits bits) { return (bits.value ^ sign) | bits.undefined; };
  return least(a) < greatest(b) && greatest(a) >= least(b);
}

uint64_t resultBits(const Cursor& at, const InitPlan::Entry& entry, unsigned lane) {
  if (entry.rule == Propagation::Mix) return kAllBits;
  const Bits a = bitsIn(at, 1, lane);
  const Bits b = bitsIn(at, 2, lane);
  const Bits c = bitsIn(at, 3, lane);
  switch (entry.rule) {
    case Propagation::Bitwise:
      return bitwise(entry.table, a, b, c);
    case Propagation::Carry:
      return upwards(a.undefined | b.undefined);
    case Propagation::Product:
      return upwards((a.isZero() || b.isZero() ? 0 : a.undefined | b.undefined) | c.undefined);
    case Propagation::Compare:
      return isOpen(*at.step->instruction, a, b) ? kAllBits : 0;
    case Propagation::Select:
      if (c.undefined == 0) return c.value != 0 ? a.undefined : b.undefined;
      return a.value == b.value ? a.undefined | b.undefined : kAllBits;
    default:
      return a.undefined;
  }
}

/// Runs an instruction with other values in its data operands. The rest hold their real ones.
class Replay {
 public:
  /// `data(operand, lane)` gives the value.
  template <typename Data>
  Replay(const Cursor& at, LaneMask lanes, Data data) : operands_(at.step->instruction->operands) {
    const InitPlan::Entry& entry = at.function->init.entries[at.index];
    std::array<void*, kMostOperands> pointers = {};
    for (size_t index = 0; index < operands_.size(); ++index) {
      pointers.at(index) = arrays_[index].data();
      if (operands_[index].written) continue;
      const bool isData = (entry.data >> operands_[index].position & 1) != 0;
      for (const unsigned lane : SetBits{lanes}) {
        const uint64_t value =
            isData ? data(index, lane) : valueOf(*at.event, operands_[index], lane);
        std::memcpy(&arrays_[index][lane * laneBytes(index)], &value, laneBytes(index));
      }
    }
    entry.operation(pointers.data(), lanes);
  }

  uint64_t result(size_t index, unsigned lane) const {
    uint64_t value = 0;
    std::memcpy(&value, &arrays_[index][lane * laneBytes(index)], laneBytes(index));
    return value;
  }

 private:
  static constexpr size_t kMostOperands = 6;

  size_t laneBytes(size_t index) const { return semantics::laneBytes(operands_[index].type); }

  const std::vector<ir::Operand>& operands_;
  alignas(64)
      std::array<std::array<std::byte, kWarpSize * sizeof(uint64_t)>, kMostOperands> arrays_ = {};
};

/// Whether an operand that steers the data is undefined.
bool isMisled(const Cursor& at, const InitPlan::Entry& entry, unsigned lane) {
  return std::ranges::any_of(at.step->instruction->operands, [&](const ir::Operand& operand) {
    return operand.isRegister() && !operand.written && (entry.data >> operand.position & 1) == 0 &&
           (at.frame->undefined.lanes(operand.id) & laneBit(lane)) != 0;
  });
}

void setResults(const Cursor& at, unsigned lane, uint64_t bits, OriginId origin) {
  for (const ir::RegisterId result : at.step->results) {
    at.frame->undefined.set(result, lane, {bits & bitsOf(at, result), origin});
  }
}

/// `lanes` take part, and `anyOrigin` is for one that has no undefined source of its own.
void rearrange(const Cursor& at, const InitPlan::Entry& entry, LaneMask lanes, OriginId anyOrigin) {
  const Replay replay(
      at, lanes, [&](size_t index, unsigned lane) { return bitsIn(at, index, lane).undefined; });
  const auto& operands = at.step->instruction->operands;
  for (const unsigned lane : SetBits{lanes}) {
    const OriginId own = originIn(at, lane);
    const bool misled = isMisled(at, entry, lane);
    for (size_t index = 0; index < operands.size() && operands[index].written; ++index) {
      const ir::Operand& result = operands[index];
      if (!result.isRegister()) continue;
      const uint64_t bits = misled ? kAllBits : result.paired ? 0 : replay.result(index, lane);
      at.frame->undefined.set(result.id, lane,
                              {bits & bitsOf(at, result.id), own != 0 ? own : anyOrigin});
    }
  }
}

}  // namespace

uint64_t bitsOf(const Cursor& at, ir::RegisterId id) {
  const unsigned bits = ir::bitsOf(at.function->code.registers[id].type);
  return bits > 64 ? 0 : lowBits(bits);
}

void propagate(const Cursor& at, LaneMask lanes) {
  const InitPlan::Entry& entry = at.function->init.entries[at.index];
  const OriginId anyOrigin = originIn(at, std::countr_zero(lanes));
  if (entry.rule == Propagation::Shuffle) return rearrange(at, entry, at.lanes, anyOrigin);
  if (entry.rule == Propagation::Ballot || entry.rule == Propagation::Pool) {
    for (const unsigned lane : SetBits{at.lanes}) {
      const uint64_t members = lanes & at.warp->members[lane];
      setResults(at, lane, entry.rule == Propagation::Pool && members != 0 ? kAllBits : members,
                 anyOrigin);
    }
    return;
  }
  if (entry.rule == Propagation::Forget) {
    lanes = 0;
  } else if (entry.rule == Propagation::Rearrange) {
    rearrange(at, entry, lanes, anyOrigin);
  } else {
    for (const unsigned lane : SetBits{lanes})
      setResults(at, lane, resultBits(at, entry, lane), originIn(at, lane));
  }
  for (const ir::RegisterId result : at.step->results)
    at.frame->undefined.define(result, at.lanes & ~lanes);
}

LaneMask lanesReadingOutside(const Cursor& at) {
  const Replay replay(at, at.lanes, [](size_t /*index*/, unsigned lane) { return laneBit(lane); });
  LaneMask lanes = 0;
  for (const unsigned lane : SetBits{at.lanes}) {
    if ((replay.result(0, lane) & at.warp->members[lane]) == 0) lanes |= laneBit(lane);
  }
  return lanes;
}

}  // namespace ocelot::checkers
