#include "ocelot/analysis/likely_strides.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"

namespace ocelot::analysis {
namespace {

using ir::Opcode;
using Guess = LikelyStrides::Guess;
using Kind = Guess::Kind;

constexpr Guess kChosen = {Kind::Chosen};
constexpr Guess kSteady = {Kind::Steady};
constexpr Guess kUnknown = {Kind::Unknown};

/// Above the factors with which compilers divide by a constant, and far from overflow.
constexpr int64_t kLargestStride = int64_t{1} << 40;

bool isFlat(const Guess& a) { return a.kind == Kind::Chosen || a.kind == Kind::Steady; }

Guess strided(__int128 stride) {
  if (stride > kLargestStride || stride < -kLargestStride) return kUnknown;
  return stride == 0 ? kSteady : Guess{Kind::Strided, static_cast<int64_t>(stride)};
}

/// A uniform value beside a strided one is taken for the rare case: a bound, or a default.
Guess either(const Guess& a, const Guess& b) {
  if (a.kind == Kind::Strided && b.kind == Kind::Strided && a.stride != b.stride) return kUnknown;
  return a.kind > b.kind ? a : b;
}

Guess sum(const Guess& a, const Guess& b) {
  const bool both = a.kind == Kind::Strided && b.kind == Kind::Strided;
  return both ? strided(a.stride + b.stride) : either(a, b);
}

Guess scaled(const Guess& a, int64_t factor) {
  return a.kind == Kind::Strided ? strided(static_cast<__int128>(a.stride) * factor) : a;
}

std::optional<Guess> provedBy(const Shape& shape) {
  if (shape.isUniform()) return kChosen;
  if (shape.isAffine()) return strided(shape.stride);
  if (shape.affineIndex) return strided(static_cast<__int128>(shape.stride) * shape.scale);
  return std::nullopt;
}

class Rules {
 public:
  Rules(const ShapeRules& shapes, const LaneLayout& layout, const std::vector<Guess>& guesses)
      : shapes_(shapes), layout_(layout), guesses_(guesses) {}

  Guess result(const ir::Instruction& instruction) const {
    Guess all = kChosen;
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.written) continue;
      if (source(operand).kind == Kind::Unseen) return {};
      all = either(all, source(operand));
    }
    if (instruction.opcode() == Opcode::Ld || instruction.opcode() == Opcode::Ldu) {
      const bool isPrivate = instruction.mnemonic->space() == ir::Space::Local;
      if (shapes_.result(instruction).isUniform()) return kChosen;
      return all.kind == Kind::Steady && !isPrivate ? kSteady : kUnknown;
    }
    if (!instruction.mnemonic->isPure()) {
      return shapes_.result(instruction).isUniform() ? kChosen : kUnknown;
    }
    if (isFlat(all)) return all;
    const bool isInteger = std::ranges::all_of(instruction.mnemonic->types, isScalarInteger);
    return isInteger && instruction.at(0).size() == 1 ? integer(instruction) : kUnknown;
  }

 private:
  Guess source(const ir::Operand& operand) const {
    if (operand.isRegister()) return guesses_[operand.id];
    if (const auto proved = provedBy(shapes_.source(operand))) return *proved;
    // The rows are not a multiple of the lanes, so now and then a group lies in two of them.
    const bool hasLongRows = !layout_.block || layout_.block->front() > layout_.lanes;
    if (!hasLongRows || operand.special() > ir::Special::TidZ) return kUnknown;
    return operand.special() == ir::Special::TidX ? strided(1) : kSteady;
  }

  std::optional<int64_t> constant(const ir::Operand& operand) const {
    const auto bits = shapes_.source(operand).constant;
    if (!bits) return std::nullopt;
    const bool isFactor = !ir::isSigned(operand.type) && ir::bitsOf(operand.type) < 64;
    return isFactor ? *bits : hydrazine::signExtend(*bits, ir::bitsOf(operand.type));
  }

  /// How far apart the first lane and the last are.
  int64_t span(const Guess& a) const { return std::abs(a.stride) * (layout_.lanes - 1); }

  Guess product(const ir::Instruction& instruction) const {
    const auto& operands = instruction.operands;
    const Guess a = source(operands[1]);
    const Guess b = source(operands[2]);
    if (isFlat(a) && isFlat(b)) return either(a, b);
    if (a.kind == Kind::Unknown || b.kind == Kind::Unknown) return kUnknown;
    const auto factor = constant(operands[isFlat(a) ? 1 : 2]);
    if (!factor) return kUnknown;
    // The high half is how compilers divide by a constant.
    return instruction.has("hi") ? kSteady : scaled(isFlat(a) ? b : a, *factor);
  }

  /// A divisor that is not a constant is taken to be large.
  Guess quotient(const Guess& a, std::optional<int64_t> divisor) const {
    if (!divisor || *divisor > span(a)) return kSteady;
    return *divisor > 0 && a.stride % *divisor == 0 ? strided(a.stride / *divisor) : kUnknown;
  }

  Guess bitwise(Opcode opcode, const Guess& a, std::optional<int64_t> bits) const {
    if (!bits) return a;
    const uint64_t differing =
        hydrazine::lowBits(std::bit_width(static_cast<uint64_t>(span(a)))) &
        ~hydrazine::lowBits(std::countr_zero(static_cast<uint64_t>(a.stride)));
    if ((*bits & differing) == 0) return opcode == Opcode::And ? kSteady : a;
    return opcode == Opcode::And && (*bits & differing) == differing ? a : kUnknown;
  }

  /// The instructions that keep something of a strided value if their other source is flat.
  Guess withFlatOperand(const ir::Instruction& instruction) const {
    const Opcode opcode = instruction.opcode();
    const auto& operands = instruction.operands;
    if (operands.size() != 3) return kUnknown;
    const bool isBitwise = opcode == Opcode::And || opcode == Opcode::Or || opcode == Opcode::Xor;
    const bool swaps = isBitwise && isFlat(source(operands[1]));
    const Guess a = source(operands[swaps ? 2 : 1]);
    const ir::Operand& other = operands[swaps ? 1 : 2];
    if (a.kind != Kind::Strided || !isFlat(source(other))) return kUnknown;

    const auto value = constant(other);
    if (isBitwise) return bitwise(opcode, a, value);
    const auto power =
        value ? std::optional(int64_t{1} << std::clamp<int64_t>(*value, 0, 62)) : std::nullopt;
    switch (opcode) {
      case Opcode::Shl:
        return power ? scaled(a, *power) : kUnknown;
      case Opcode::Shr:
        return quotient(a, power);
      case Opcode::Div:
        return quotient(a, value);
      case Opcode::Rem:
        return quotient(a, value) == kSteady ? a : kUnknown;
      default:
        return kUnknown;
    }
  }

  Guess integer(const ir::Instruction& instruction) const {
    const auto in = [&](size_t index) { return source(instruction.operands[index]); };
    switch (instruction.opcode()) {
      case Opcode::Mov:
      case Opcode::Cvt:
      case Opcode::Cvta:
      case Opcode::Abs:
        return instruction.operands.size() == 2 ? in(1) : kUnknown;
      case Opcode::Min:
      case Opcode::Max:
      case Opcode::Selp:
        return either(in(1), in(2));
      case Opcode::Add:
        return sum(in(1), in(2));
      case Opcode::Sub:
        return sum(in(1), scaled(in(2), -1));
      case Opcode::Neg:
      case Opcode::Not:
        return scaled(in(1), -1);
      case Opcode::Mul:
      case Opcode::Mul24:
        return product(instruction);
      case Opcode::Mad:
      case Opcode::Mad24:
        return sum(product(instruction), in(3));
      default:
        return withFlatOperand(instruction);
    }
  }

  const ShapeRules& shapes_;
  const LaneLayout& layout_;
  const std::vector<Guess>& guesses_;
};

}  // namespace

LikelyStrides::LikelyStrides(const ir::Function& function, const ShapeRules& rules,
                             const LaneLayout& layout) {
  for (const Shape& shape : rules.registers) {
    guesses_.push_back(provedBy(shape).value_or(Guess{}));
    isUniform_.push_back(shape.isUniform());
  }
  const Rules guesser(rules, layout, guesses_);
  const auto isOpen = [&](const ir::Operand& operand) {
    return operand.written && operand.isRegister() && !provedBy(rules.registers[operand.id]) &&
           guesses_[operand.id] != kUnknown;
  };
  for (const ir::Operand& parameter : function.parameters) {
    if (parameter.isRegister() && !function.isKernel) guesses_[parameter.id] = kUnknown;
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        for (const ir::Operand& operand : instruction.operands) {
          if (!isOpen(operand)) continue;
          const Guess joined = either(guesses_[operand.id], guesser.result(instruction));
          changed |= joined != guesses_[operand.id];
          guesses_[operand.id] = joined;
        }
      }
    }
  }
}

std::optional<int64_t> LikelyStrides::of(ir::RegisterId id) const {
  const Guess& guess = guesses_[id];
  const bool isKnown = guess.kind == Kind::Steady || guess.kind == Kind::Strided || isUniform_[id];
  return isKnown ? std::optional(guess.stride) : std::nullopt;
}

}  // namespace ocelot::analysis
