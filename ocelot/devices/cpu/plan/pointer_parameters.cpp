#include "ocelot/devices/cpu/plan/pointer_parameters.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/analysis/shape_rules.h"
#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

using ir::Opcode;
using Pointer = PointerParameters::Pointer;

/// The largest offset: a 32-bit index into elements of 256 bytes.
constexpr unsigned kOffsetBits = 40;

/// What a 64-bit register holds.
struct Term {
  enum class Kind : uint8_t { Unseen, Offset, Address, Unknown };

  Kind kind = Kind::Unseen;
  /// Low bits that are zero in an offset, or in all that was added to an address's parameter.
  unsigned zeroBits = 64;
  /// Of an offset's magnitude.
  unsigned bits = 0;
  /// The parameters that an address can have come from.
  PointerSet origins = 0;

  bool operator==(const Term&) const = default;
};

using Kind = Term::Kind;
constexpr Term kUnknown = {.kind = Kind::Unknown};

Term offset(unsigned bits, unsigned zeroBits) {
  return bits <= kOffsetBits ? Term{Kind::Offset, std::min(zeroBits, 64U), bits} : kUnknown;
}

Term either(const Term& a, const Term& b) {
  if (a.kind == Kind::Unseen) return b;
  if (b.kind == Kind::Unseen) return a;
  if (a.kind != b.kind || a.kind == Kind::Unknown) return kUnknown;
  return {a.kind, std::min(a.zeroBits, b.zeroBits), std::max(a.bits, b.bits),
          a.origins | b.origins};
}

/// An address may take any number of steps. One that walks off device memory faults at its next
/// use, terabytes before it comes to the host's.
Term sum(Term a, Term b) {
  if (a.kind == Kind::Offset) std::swap(a, b);
  if (a.kind == Kind::Unknown || b.kind != Kind::Offset) return kUnknown;
  a.zeroBits = std::min(a.zeroBits, b.zeroBits);
  return a.kind == Kind::Address ? a : offset(std::max(a.bits, b.bits) + 1, a.zeroBits);
}

Term product(const Term& a, const Term& b) {
  if (a.kind != Kind::Offset || b.kind != Kind::Offset) return kUnknown;
  return offset(a.bits + b.bits, a.zeroBits + b.zeroBits);
}

class Tracker {
 public:
  Tracker(const ir::Function& function, std::vector<Pointer>& pointers)
      : function_(function), pointers_(pointers), terms_(function.registers.size()) {
    for (bool changed = true; changed;) {
      changed = false;
      for (const ir::BasicBlock& block : function.blocks) {
        for (const ir::Instruction& instruction : block.instructions) changed |= visit(instruction);
      }
    }
  }

  Term source(const ir::Operand& operand) const {
    const unsigned width = ir::bitsOf(operand.type);
    if (operand.isImmediate()) {
      const bool isNegative = (ir::isSigned(operand.type) || width == 64) &&
                              hydrazine::signExtend(operand.value, width) < 0;
      const uint64_t size = (isNegative ? -static_cast<uint64_t>(operand.value) : operand.value) &
                            hydrazine::lowBits(width);
      return offset(size == 0 ? 0 : std::bit_width(size - 1), std::countr_zero(size));
    }
    if (width < 64) return offset(width, 0);
    return operand.isRegister() ? terms_[operand.id] : kUnknown;
  }

 private:
  bool visit(const ir::Instruction& instruction) {
    bool changed = false;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const ir::Operand& target = instruction.operands[i];
      if (!target.written || !target.isRegister() || terms_[target.id] == kUnknown) continue;
      const bool isWide =
          ir::bitsOf(target.type) == 64 && ir::bitsOf(function_.registers[target.id].type) == 64;
      const Term joined = either(terms_[target.id], isWide ? result(instruction, i) : kUnknown);
      changed |= joined != terms_[target.id];
      terms_[target.id] = joined;
    }
    return changed;
  }

  Term parameter(uint32_t position) {
    auto found = std::ranges::find(pointers_, position, &Pointer::offset);
    if (found == pointers_.end()) {
      if (pointers_.size() == 8 * sizeof(PointerSet)) return kUnknown;
      found = pointers_.insert(found, {position});
    }
    return {.kind = Kind::Address, .origins = PointerSet{1} << (found - pointers_.begin())};
  }

  Term result(const ir::Instruction& instruction, size_t index) {
    const auto& operands = instruction.operands;
    if (const auto access = Access::of(instruction)) {
      const bool readsParameter = access->space == ir::Space::Param &&
                                  access->address->isImmediate() &&
                                  static_cast<uint64_t>(access->address->value) < UINT16_MAX;
      return readsParameter ? parameter(access->address->value + 8 * index) : kUnknown;
    }
    if (operands.size() < 2 || index != 0 || operands[1].written || operands.back().listed ||
        operands.back().implicit || instruction.has("hi") ||
        !std::ranges::all_of(instruction.mnemonic->types, analysis::isScalarInteger)) {
      return kUnknown;
    }
    const auto isUnseen = [&](const ir::Operand& operand) {
      return !operand.written && source(operand).kind == Kind::Unseen;
    };
    return std::ranges::any_of(operands, isUnseen) ? Term{} : arithmetic(instruction);
  }

  Term arithmetic(const ir::Instruction& instruction) const {
    const auto in = [&](size_t index) { return source(instruction.operands[index]); };
    switch (instruction.opcode()) {
      case Opcode::Mov:
      case Opcode::Cvt:
        return in(1);
      case Opcode::Cvta:
        return instruction.mnemonic->space() == ir::Space::Global ? in(1) : kUnknown;
      case Opcode::Selp:
        return either(in(1), in(2));
      case Opcode::Add:
        return sum(in(1), in(2));
      case Opcode::Sub:
        return in(2).kind == Kind::Offset ? sum(in(1), in(2)) : kUnknown;
      case Opcode::Neg:
        return in(1).kind == Kind::Offset ? in(1) : kUnknown;
      case Opcode::Mul:
        return product(in(1), in(2));
      case Opcode::Mad:
        return sum(product(in(1), in(2)), in(3));
      case Opcode::Shl: {
        const ir::Operand& count = instruction.operands[2];
        if (!count.isImmediate() || static_cast<uint64_t>(count.value) > kOffsetBits) break;
        return product(in(1), offset(count.value, count.value));
      }
      default:
        break;
    }
    return kUnknown;
  }

  const ir::Function& function_;
  std::vector<Pointer>& pointers_;
  std::vector<Term> terms_;
};

}  // namespace

PointerParameters::PointerParameters(const ir::Function& function) {
  if (!function.isKernel) return;
  const Tracker tracker(function, pointers_);
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      const auto access = Access::of(instruction);
      if (!access || !access->mayBeGlobal() || !access->address->isRegister()) continue;
      const Term address = tracker.source(*access->address);
      if (address.kind != Kind::Address ||
          address.zeroBits < static_cast<unsigned>(std::countr_zero(access->bytes))) {
        continue;
      }
      origins_[&instruction] = address.origins;
      for (size_t i = 0; i < pointers_.size(); ++i) {
        if ((address.origins >> i & 1) == 0) continue;
        pointers_[i].alignment = std::max(pointers_[i].alignment, access->bytes);
      }
    }
  }
}

uint64_t PointerParameters::Pointer::valueIn(std::span<const std::byte> parameters) const {
  uint64_t address = 0;
  if (offset + sizeof(address) <= parameters.size()) {
    std::memcpy(&address, &parameters[offset], sizeof(address));
  }
  return address;
}

PointerSet PointerParameters::originsOf(const ir::Instruction& access) const {
  const auto found = origins_.find(&access);
  return found == origins_.end() ? 0 : found->second;
}

bool PointerParameters::covers(const ir::Instruction& access, PointerSet valid) const {
  const PointerSet origins = originsOf(access);
  return origins != 0 && (origins & ~valid) == 0;
}

}  // namespace ocelot::cpu
