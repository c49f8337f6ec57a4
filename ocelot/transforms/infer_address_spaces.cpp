#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Space;

/// What a register holds, wherever it is read.
struct Value {
  enum class Kind : uint8_t {
    /// No write to it has been seen yet.
    Unset,
    /// A number that is no address, nor the negative of one.
    Offset,
    /// A generic address in `space`.
    Pointer,
    Unknown,
    /// Unknown, and made from such an address. Even a multiple of it may be the distance from one
    /// space to another, whereas that of any other number is taken for a scaled index.
    FromPointer,
  };

  Kind kind = Kind::Unset;
  Space space = Space::Generic;

  bool operator==(const Value&) const = default;
  bool involvesPointer() const { return kind == Kind::Pointer || kind == Kind::FromPointer; }
};

constexpr Value kUnset{Value::Kind::Unset};
constexpr Value kOffset{Value::Kind::Offset};
constexpr Value kUnknown{Value::Kind::Unknown};
constexpr Value kFromPointer{Value::Kind::FromPointer};

Value either(Value a, Value b) {
  if (a == kUnset || b == kUnset) return a == kUnset ? b : a;
  if (a == b) return a;
  return a.involvesPointer() || b.involvesPointer() ? kFromPointer : kUnknown;
}

/// A pointer plus an unknown number is unknown: that number may be the distance to another space.
Value sum(Value a, Value b) {
  if (a == kUnset || b == kUnset) return kUnset;
  if (a == kOffset) return b;
  return b == kOffset ? a : kUnknown;
}

Value difference(Value a, Value b) {
  if (a == kUnset || b == kUnset) return kUnset;
  if (b == kOffset) return a;
  return a == b && a.kind == Value::Kind::Pointer ? kOffset : kUnknown;
}

bool isSmall(const Operand& operand) {
  return operand.isImmediate() && operand.value == static_cast<int32_t>(operand.value);
}

class Values {
 public:
  explicit Values(const ir::Function& function)
      : function_(function), values_(function.registers.size()) {
    for (const Operand& parameter : function.parameters) {
      if (parameter.isRegister()) values_[parameter.id] = kUnknown;
    }
    std::vector<const ir::Instruction*> pending;
    std::vector<std::vector<const ir::Instruction*>> readers(values_.size());
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        pending.push_back(&instruction);
        for (const Operand& operand : instruction.operands) {
          if (isWide(operand) && !operand.written) readers[operand.id].push_back(&instruction);
        }
      }
    }
    for (size_t next = 0; next < pending.size(); ++next) {
      const ir::Instruction& instruction = *pending[next];
      for (const Operand& result : instruction.operands) {
        if (!isWide(result) || !result.written) continue;
        const Value now = either(values_[result.id], resultOf(instruction));
        if (std::exchange(values_[result.id], now) == now) continue;
        pending.insert(pending.end(), readers[result.id].begin(), readers[result.id].end());
      }
    }
  }

  Value of(const Operand& operand) const {
    if (isWide(operand)) return values_[operand.id];
    return operand.isRegister() || isSmall(operand) ? kOffset : kUnknown;
  }

 private:
  bool isWide(const Operand& operand) const {
    return operand.isRegister() && ir::bitsOf(function_.registers[operand.id].type) >= 64;
  }

  Value resultOf(const ir::Instruction& instruction) const {
    const Value result = applyRule(instruction);
    const auto passesPointer = [&](const Operand& operand) {
      return !operand.written && !operand.address && of(operand).involvesPointer();
    };
    return result == kUnknown && std::ranges::any_of(instruction.operands, passesPointer)
               ? kFromPointer
               : result;
  }

  Value productOf(const Operand& a, const Operand& b) const {
    return of(a).involvesPointer() || of(b).involvesPointer() ? kFromPointer : kOffset;
  }

  Value applyRule(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (operands.front().listed || ir::isFloat(instruction.type())) return kUnknown;
    switch (instruction.opcode()) {
      case Opcode::Cvta:
        if (instruction.has("to")) return kUnknown;
        return {Value::Kind::Pointer, instruction.mnemonic->space()};
      case Opcode::Mov:
        return operands.size() == 2 ? of(operands[1]) : kUnknown;
      case Opcode::Selp:
        return either(of(operands[1]), of(operands[2]));
      case Opcode::Add:
        return sum(of(operands[1]), of(operands[2]));
      case Opcode::Sub:
        return difference(of(operands[1]), of(operands[2]));
      case Opcode::Neg:
        return difference(kOffset, of(operands[1]));
      case Opcode::Mad:
        return sum(productOf(operands[1], operands[2]), of(operands[3]));
      case Opcode::And:  // Aligns an address, or keeps its low bits.
        if (!isSmall(operands[2])) return kUnknown;
        return operands[2].value < 0 ? of(operands[1]) : kOffset;
      case Opcode::Or:
        return isSmall(operands[2]) && operands[2].value >= 0 ? of(operands[1]) : kUnknown;
      case Opcode::Mul:
      case Opcode::Shl:
        return productOf(operands[1], operands[2]);
      case Opcode::Cvt:
        return ir::bitsOf(instruction.type(1)) < 64 ? kOffset : kUnknown;
      case Opcode::Ld:
        return ir::bitsOf(instruction.type()) < 64 ? kOffset : kUnknown;
      default:
        return kUnknown;
    }
  }

  const ir::Function& function_;
  std::vector<Value> values_;
};

bool isGenericAccess(const ir::Instruction& instruction) {
  const Opcode opcode = instruction.opcode();
  const bool accesses = opcode == Opcode::Ld || opcode == Opcode::St || opcode == Opcode::Atom ||
                        opcode == Opcode::Red;
  // The asynchronous forms have a second address, that of an mbarrier.
  return accesses && instruction.mnemonic->spaces.empty() && !instruction.has("async");
}

Space spaceOf(const Unit& unit, const Values& values, const Operand& address) {
  if (address.kind == Operand::Kind::Global) return unit.module.variables[address.id].space;
  if (address.kind == Operand::Kind::Variable) return unit.function.variables[address.id].space;
  return values.of(address).space;
}

/// Appends to `output` what must come before the access.
void specialise(Unit& unit, const Values& values, ir::Instruction& access,
                std::vector<ir::Instruction>& output) {
  Operand& address = *addressOperand(access);
  const Space space = spaceOf(unit, values, address);
  if (space == Space::Generic) return;
  if (space == Space::Param && (!unit.function.isKernel || access.opcode() != Opcode::Ld)) {
    return;
  }
  const ir::Mnemonic* specific = withSpace(*access.mnemonic, space);
  if (specific == nullptr) return;

  access.mnemonic = specific;
  if (address.isRegister() && space != Space::Global) {
    const std::string convert = std::string("cvta.to.").append(nameOf(space)) + ".u64";
    Emitter emitter(unit.function, output, access);
    address.id = emitter.compute(ir::Type::B64, convert, {Operand::reg(address.id)}).id;
  }
}

}  // namespace

Preserved inferAddressSpaces(Unit& unit) {
  std::optional<Values> values;
  for (ir::BasicBlock& block : unit.function.blocks) {
    if (std::ranges::none_of(block.instructions, isGenericAccess)) continue;
    if (!values) values.emplace(unit.function);
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      if (isGenericAccess(instruction)) specialise(unit, *values, instruction, block.instructions);
      block.instructions.push_back(std::move(instruction));
    }
  }
  return values ? Preserved::ControlFlow : Preserved::Everything;
}

}  // namespace ocelot::transforms
