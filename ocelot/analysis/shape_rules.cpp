#include "ocelot/analysis/shape_rules.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"

namespace ocelot::analysis {
namespace {

using hydrazine::lowBits;
using ir::Opcode;
using ir::Special;

int64_t wrappingProduct(int64_t a, uint64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}

/// The rules below work at 64 bits; `result` truncates.
Shape sum(const Shape& a, const Shape& b) {
  if (a.constant && b.constant) return Shape::of(*a.constant + *b.constant);
  const uint8_t zeroBits = std::min(a.zeroBits, b.zeroBits);
  if (a.isAffine() && b.isAffine()) {
    return Shape::affine(static_cast<int64_t>(static_cast<uint64_t>(a.stride) + b.stride),
                         zeroBits);
  }
  if ((a.isIndexed() && b.isUniform()) || (b.isIndexed() && a.isUniform())) {
    Shape result = a.isIndexed() ? a : b;
    result.zeroBits = zeroBits;
    return result;
  }
  return Shape::varying(std::min(a.zeroBitsInAllLanes(), b.zeroBitsInAllLanes()));
}

Shape scaled(const Shape& a, uint64_t factor) {
  if (a.constant) return Shape::of(*a.constant * factor);
  const unsigned zeroBits = std::min(a.zeroBits + std::countr_zero(factor), 64);
  if (a.isAffine()) return Shape::affine(wrappingProduct(a.stride, factor), zeroBits);
  Shape result = a;
  result.zeroBits = zeroBits;
  result.scale = wrappingProduct(a.scale, factor);
  return result;
}

/// The bits in which the lanes of an affine value can differ, if they carry into no others.
std::optional<uint64_t> differingBits(const Shape& a, unsigned lanes) {
  const auto bits = a.laneBits(lanes);
  if (!bits) return std::nullopt;
  return lowBits(*bits) & ~lowBits(std::countr_zero(static_cast<uint64_t>(a.stride)));
}

/// The bits that can be set in a uniform value.
uint64_t possibleBits(const Shape& a) { return a.constant.value_or(~lowBits(a.zeroBits)); }

Shape bitwise(Opcode opcode, Shape a, Shape b, unsigned lanes) {
  if (!b.isUniform()) std::swap(a, b);
  const auto combine = [&](unsigned x, unsigned y) {
    return opcode == Opcode::And ? std::max(x, y) : std::min(x, y);
  };
  const Shape varying = Shape::varying(combine(a.zeroBitsInAllLanes(), b.zeroBitsInAllLanes()));
  if (!a.isAffine() || !b.isUniform()) return varying;

  const unsigned zeroBits = combine(a.zeroBits, b.zeroBits);
  const uint64_t differing =
      differingBits(a, lanes).value_or(~lowBits(std::countr_zero(static_cast<uint64_t>(a.stride))));
  if ((differing & possibleBits(b)) == 0) {
    return Shape::affine(opcode == Opcode::And ? 0 : a.stride, zeroBits);
  }
  const bool keepsLanes = opcode == Opcode::And && b.constant && (differing & ~*b.constant) == 0;
  return keepsLanes ? Shape::affine(a.stride, zeroBits) : varying;
}

Shape shiftedRight(const Shape& a, unsigned count, unsigned lanes) {
  const auto bits = a.laneBits(lanes);
  if (!bits) return Shape::varying();
  const unsigned zeroBits = a.zeroBits - std::min<unsigned>(a.zeroBits, count);
  if (count >= *bits) return Shape::uniform(zeroBits);
  if ((a.stride & lowBits(count)) == 0) return Shape::affine(a.stride >> count, zeroBits);
  return Shape::varying();
}

}  // namespace

bool isScalarInteger(ir::Type type) {
  return !ir::isFloat(type) && type != ir::Type::U16x2 && type != ir::Type::S16x2 &&
         ir::bitsOf(type) >= 8 && ir::bitsOf(type) <= 64;
}

ShapeRules::ShapeRules(const ir::Function& function, const LaneLayout& layout)
    : registers(function.registers.size()),
      forecast(function.registers.size()),
      function_(function),
      layout_(layout) {}

Shape ShapeRules::source(const ir::Operand& operand) const {
  switch (operand.kind) {
    case ir::Operand::Kind::Register: {
      const Shape& shape = registers[operand.id];
      const unsigned bits = ir::bitsOf(operand.type);
      if (operand.negated && shape.constant) return Shape::uniform();
      return bits < ir::bitsOf(function_.registers[operand.id].type) ? shape.truncated(bits)
                                                                     : shape;
    }
    case ir::Operand::Kind::Immediate:
      return operand.negated ? Shape::uniform() : Shape::of(operand.value);
    case ir::Operand::Kind::Special:
      return special(operand.special()).truncated(ir::bitsOf(operand.type));
    default:
      return Shape::uniform();
  }
}

Shape ShapeRules::special(Special special) const {
  const unsigned laneBits = std::countr_zero(layout_.lanes);
  const auto extent = [&](Special first) -> std::optional<uint32_t> {
    if (!layout_.block) return std::nullopt;
    return (*layout_.block)[static_cast<size_t>(special) - static_cast<size_t>(first)];
  };
  if (layout_.isWholeBlock && special > Special::NctaidZ) return Shape::varying();
  switch (special) {
    case Special::TidX:
    case Special::TidY:
    case Special::TidZ:
      if (extent(Special::TidX) == 1U) return Shape::of(0);
      if (layout_.lanes == 1) return Shape::uniform();
      if (!layout_.byRow) return Shape::varying();
      if (special != Special::TidX) return Shape::uniform();
      return Shape::affine(1, extent(Special::TidX).value_or(~0U) <= layout_.lanes ? 64 : laneBits);
    case Special::NtidX:
    case Special::NtidY:
    case Special::NtidZ:
      return layout_.block ? Shape::of(*extent(Special::NtidX)) : Shape::uniform();
    case Special::LaneId:
      return layout_.lanes == 32 ? Shape::affine(1, 64) : Shape::varying();
    case Special::WarpId:
      return layout_.lanes == 32 ? Shape::uniform() : Shape::varying();
    default:
      const bool isLaneMask = special >= Special::LaneMaskEq && special <= Special::LaneMaskGt;
      return isLaneMask ? Shape::varying() : Shape::uniform();
  }
}

Shape ShapeRules::result(const ir::Instruction& instruction) const {
  bool allUniform = true;
  unsigned results = 0;
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.written) {
      ++results;
    } else if (source(operand).kind == Shape::Kind::Undefined) {
      return {};
    } else {
      allUniform &= source(operand).isUniform();
    }
  }

  Shape shape = allUniform ? Shape::uniform() : Shape::varying();
  if (!instruction.mnemonic->isPure()) {
    shape = effectful(instruction);
  } else if (instruction.opcode() == Opcode::Setp) {
    if (comparesAlike(instruction)) shape = Shape::uniform();
  } else if (const ir::Operand& target = instruction.operands.front();
             results == 1 && target.isRegister()) {
    // A result that is extended into a wider register no longer wraps where its stride says.
    const unsigned bits = ir::bitsOf(target.type);
    const auto exact = integer(instruction);
    if (exact && bits == ir::bitsOf(function_.registers[target.id].type) &&
        (exact->isUniform() || !allUniform || exact->isIndexed())) {
      shape = exact->truncated(bits);
    }
  }
  return layout_.lanes == 1 && !shape.isUniform() ? Shape::uniform() : shape;
}

Shape ShapeRules::effectful(const ir::Instruction& instruction) const {
  const auto& operands = instruction.operands;
  const auto uniformIf = [](bool condition) {
    return condition ? Shape::uniform() : Shape::varying();
  };
  const ir::Space space = instruction.mnemonic->space();
  const bool readsConstant =
      instruction.opcode() == Opcode::Ld &&
      (space == ir::Space::Param || space == ir::Space::Const || instruction.has("nc"));
  if (layout_.isWholeBlock && !readsConstant) return Shape::varying();
  switch (instruction.opcode()) {
    case Opcode::Ld:
    case Opcode::Ldu: {
      const bool isPrivate =
          space == ir::Space::Local || (space == ir::Space::Generic && layout_.hasLocalMemory);
      return uniformIf(!isPrivate && source(instruction.at(1).front()).isUniform());
    }
    case Opcode::Activemask:
    case Opcode::Bar:
    case Opcode::Barrier:
      return Shape::uniform();
    case Opcode::Vote:
    case Opcode::Redux:
      return uniformIf(!instruction.has("sync") || source(operands.back()).isUniform());
    case Opcode::Shfl: {
      const auto control = source(instruction.at(3).front()).constant;
      return uniformIf(instruction.has("idx") && source(instruction.at(2).front()).isUniform() &&
                       control && (*control & 0x1f1f) == 0x1f);
    }
    default:
      return Shape::varying();
  }
}

/// The rules for pure instructions with one result. Nothing if there is none for this one.
std::optional<Shape> ShapeRules::integer(const ir::Instruction& instruction) const {
  const auto& operands = instruction.operands;
  const auto in = [&](size_t index) { return source(operands[index]); };
  const Opcode opcode = instruction.opcode();
  const unsigned bits = ir::bitsOf(operands.front().type);
  const unsigned lanes = layout_.lanes;

  if (opcode == Opcode::Mov && operands.size() == 2 && bits <= 64) return in(1);
  if (opcode == Opcode::Selp && in(3).isUniform()) {
    const Shape either = join(in(1), in(2));
    return either.isIndexed() ? Shape::varying(either.zeroBitsInAllLanes()) : either;
  }
  if (!std::ranges::all_of(instruction.mnemonic->types, isScalarInteger) ||
      instruction.has("sat") || operands.back().implicit) {
    return std::nullopt;
  }
  switch (opcode) {
    case Opcode::Add:
      return sum(in(1), in(2));
    case Opcode::Sub:
      return sum(in(1), scaled(in(2), -1));
    case Opcode::Neg:
      return scaled(in(1), -1);
    case Opcode::Not:
      return sum(scaled(in(1), -1), Shape::of(-1));
    case Opcode::Mul:
    case Opcode::Mad:
      if (instruction.has("hi")) return std::nullopt;
      return opcode == Opcode::Mul ? product(instruction) : sum(product(instruction), in(3));
    case Opcode::Shl:
      if (in(2).constant.value_or(bits) < bits) return scaled(in(1), 1ULL << *in(2).constant);
      return in(1).isUniform() && in(2).isUniform() ? Shape::uniform(in(1).zeroBits)
                                                    : Shape::varying(in(1).zeroBitsInAllLanes());
    case Opcode::Cvt:
      if (operands.size() != 2) return std::nullopt;
      return bits <= ir::bitsOf(operands[1].type) ? in(1) : widened(operands[1], bits);
    case Opcode::Cvta:
      if (bits != 64) return std::nullopt;
      return instruction.mnemonic->space() == ir::Space::Global ? in(1)
                                                                : sum(in(1), Shape::uniform(32));
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Xor:
      return bitwise(opcode, in(1), in(2), lanes);
    default:
      break;
  }

  // The rest need lanes that differ in their low bits alone, well below the sign.
  if (bits < 32 || operands.size() < 3 || !in(2).constant) return std::nullopt;
  const uint64_t constant = *in(2).constant;
  if (opcode == Opcode::Shr && constant < bits) {
    if (in(1).constant && !ir::isSigned(instruction.type())) {
      return Shape::of(*in(1).constant >> constant);
    }
    return shiftedRight(in(1), constant, lanes);
  }
  const auto laneBits = in(1).laneBits(lanes);
  const bool dividesEvenly = laneBits && constant != 0 && (constant & lowBits(*laneBits)) == 0 &&
                             !ir::isSigned(instruction.type());
  if (opcode == Opcode::Div && dividesEvenly) return Shape::uniform();
  if (opcode == Opcode::Rem && dividesEvenly) return Shape::affine(in(1).stride, *laneBits);
  return std::nullopt;
}

Shape ShapeRules::product(const ir::Instruction& instruction) const {
  const auto factor = [&](size_t index) {
    const ir::Operand& operand = instruction.operands[index];
    return instruction.has("wide") ? widened(operand, 2 * ir::bitsOf(operand.type))
                                   : source(operand);
  };
  const Shape a = factor(1);
  const Shape b = factor(2);
  if (b.constant) return scaled(a, *b.constant);
  if (a.constant) return scaled(b, *a.constant);
  const unsigned zeroBits = a.zeroBitsInAllLanes() + b.zeroBitsInAllLanes();
  return a.isUniform() && b.isUniform() ? Shape::uniform(zeroBits) : Shape::varying(zeroBits);
}

Shape ShapeRules::widened(const ir::Operand& operand, unsigned bits) const {
  const unsigned from = ir::bitsOf(operand.type);
  const bool isSigned = ir::isSigned(operand.type);
  Shape shape = source(operand);
  if (operand.isRegister()) shape = join(shape, forecast[operand.id].truncated(from));

  if (shape.constant) {
    return Shape::of(isSigned ? hydrazine::signExtend(*shape.constant, from) : *shape.constant);
  }
  if (shape.isUniform() || shape.laneBits(layout_.lanes).value_or(from) < from) return shape;
  if (from != 32 || bits != 64) return Shape::varying(shape.zeroBitsInAllLanes());
  return {.kind = Shape::Kind::Indexed,
          .signedIndex = isSigned,
          .affineIndex = shape.isAffine(),
          .stride = shape.stride,
          .scale = 1};
}

/// Whether a `setp` on values that are not all uniform still has one answer for all lanes.
bool ShapeRules::comparesAlike(const ir::Instruction& instruction) const {
  if (!isScalarInteger(instruction.type()) || ir::bitsOf(instruction.type()) < 32) return false;
  const auto combined = instruction.at(3);
  if (!combined.empty() && !source(combined.front()).isUniform()) return false;

  Shape a = source(instruction.at(1).front());
  Shape b = source(instruction.at(2).front());
  if (instruction.has("eq") || instruction.has("ne")) {
    return a.isAffine() && b.isAffine() && a.stride == b.stride;
  }
  // With the lanes on the left, `<` and `>=` cut just below the bound, the others just above it.
  bool cutsBelow = instruction.has("lt") || instruction.has("lo") || instruction.has("ge") ||
                   instruction.has("hs");
  if (!b.isUniform()) {
    std::swap(a, b);
    cutsBelow = !cutsBelow;
  }
  const auto laneBits = a.laneBits(layout_.lanes);
  if (!laneBits || !b.isUniform()) return false;
  return (cutsBelow ? b : sum(b, Shape::of(1))).zeroBits >= *laneBits;
}

}  // namespace ocelot::analysis
