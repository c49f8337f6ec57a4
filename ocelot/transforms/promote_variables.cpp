#include <algorithm>
#include <optional>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/analysis/definitions.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"
#include "ocelot/transforms/scalarised_variable.h"

namespace ocelot::transforms {
namespace {

using ir::Opcode;
using ir::Operand;
using Kind = ir::Operand::Kind;

/// A constant offset into one of the function's variables.
struct Address {
  uint32_t variable = 0;
  /// Wraps around, as addresses do.
  uint64_t offset = 0;
  /// In the generic space, and not in the variable's own.
  bool generic = false;
};

/// Which registers hold such addresses.
class Addresses {
 public:
  Addresses(const ir::Function& function, const analysis::ControlFlow& flow,
            const analysis::Definitions& definitions)
      : function_(function), inRegister_(function.registers.size()) {
    for (const ir::BlockId block : flow.reversePostOrder) {
      for (const ir::Instruction& instruction : function.blocks[block].instructions) {
        const std::optional<Address> address = derive(instruction);
        if (address && definitions.isSingle(instruction.operands[0].id)) {
          inRegister_[instruction.operands[0].id] = address;
        }
      }
    }
  }

  std::optional<Address> of(const Operand& operand) const {
    if (operand.kind == Kind::Variable)
      return Address{operand.id, static_cast<uint64_t>(operand.value)};
    if (!operand.isRegister() || operand.written || operand.id >= inRegister_.size()) return {};
    std::optional<Address> address = inRegister_[operand.id];
    if (address && operand.address) address->offset += operand.value;
    return address;
  }

  /// Whether all that an instruction does with an address is to make another known one.
  bool onlyDerives(const ir::Instruction& instruction) const {
    const Operand& result = instruction.operands.front();
    return result.isRegister() && result.written && inRegister_[result.id].has_value();
  }

 private:
  std::optional<Address> derive(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (operands.size() < 2 || !operands[0].isRegister() || operands[0].listed) return {};
    const unsigned bits = ir::bitsOf(instruction.type());
    if (bits < 32 || bits > 64 || ir::isFloat(instruction.type())) return {};
    std::optional<Address> address = of(operands[1]);
    if (!address || (address->generic && bits != 64)) return {};

    const bool isUnary = operands.size() == 2;
    const bool isPlain = instruction.mnemonic->words.size() == instruction.mnemonic->types.size();
    const bool addsConstant = isPlain && operands.size() == 3 && operands[2].isImmediate();
    const int64_t constant = addsConstant ? hydrazine::signExtend(operands[2].value, bits) : 0;
    switch (instruction.opcode()) {
      case Opcode::Mov:
        return isUnary ? address : std::nullopt;
      case Opcode::Cvt:
        return isPlain && isWord(instruction.type(1)) && !address->generic ? address : std::nullopt;
      case Opcode::Cvta:
        if (instruction.mnemonic->space() != ir::Space::Local) return {};
        if (address->generic != instruction.has("to")) return {};
        address->generic = !address->generic;
        return address;
      case Opcode::Or:  // An addition, below the variable's alignment.
        if (constant < 0 || constant >= function_.variables[address->variable].alignment ||
            (address->offset & constant) != 0) {
          return {};
        }
        [[fallthrough]];
      case Opcode::Add:
        if (!addsConstant || constant != static_cast<int32_t>(constant)) return {};
        address->offset += constant;
        return address;
      default:
        return {};
    }
  }

  static bool isWord(ir::Type type) { return ir::bitsOf(type) >= 32 && !ir::isFloat(type); }

  const ir::Function& function_;
  std::vector<std::optional<Address>> inRegister_;
};

class Promoter {
 public:
  explicit Promoter(Unit& unit)
      : function_(unit.function),
        addresses_(function_, unit.analyses.get<analysis::ControlFlow>(),
                   unit.analyses.get<analysis::Definitions>()),
        promoted_(function_.variables.size(), ScalarisedVariable()) {}

  Promoter& keepLocals() {
    for (size_t id = 0; id < promoted_.size(); ++id) {
      if (function_.variables[id].space != ir::Space::Param) promoted_[id].reset();
    }
    return *this;
  }

  Preserved run() {
    for (const auto* formals : {&function_.parameters, &function_.results}) {
      for (const Operand& formal : *formals) {
        if (formal.kind == Kind::Variable) promoted_[formal.id].reset();
      }
    }
    for (const ir::BasicBlock& block : function_.blocks) {
      for (const ir::Instruction& instruction : block.instructions) survey(instruction);
    }
    bool changed = false;
    for (ir::BasicBlock& block : function_.blocks) changed = rewrite(block) || changed;
    return changed ? Preserved::ControlFlow : Preserved::Everything;
  }

 private:
  static std::span<const Operand> valuesOf(const ir::Instruction& access) {
    return access.at(access.opcode() == Opcode::St ? 1 : 0);
  }

  /// Whether this is a load or store that stays inside the variable and cannot fault.
  bool isPlainAccess(const ir::Instruction& instruction, const Operand& operand,
                     const Address& address) const {
    const Opcode opcode = instruction.opcode();
    if (!operand.address || (opcode != Opcode::Ld && opcode != Opcode::St)) return false;
    const ir::Space space = instruction.mnemonic->space();
    const bool isInSpace =
        space == ir::Space::Generic
            ? address.generic || operand.kind == Kind::Variable
            : !address.generic && (space == ir::Space::Local || space == ir::Space::Param);
    const auto fits = [&](const Operand& value) {
      if (value.isRegister()) return ir::bitsOf(function_.registers[value.id].type) <= 64;
      return value.isImmediate() || value.kind == Kind::Sink;
    };
    const uint64_t bytes = ir::bytesOf(instruction.type()) * instruction.mnemonic->vectorSize;
    const uint64_t size = function_.variables[address.variable].bytes();
    return isInSpace && ir::bytesOf(instruction.type()) <= 8 &&
           std::ranges::all_of(valuesOf(instruction), fits) && address.offset % bytes == 0 &&
           address.offset < size && address.offset + bytes <= size;
  }

  /// Notes where each variable is stored to, or that it must stay in memory.
  void survey(const ir::Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      const std::optional<Address> address = addresses_.of(operand);
      if (!address || !promoted_[address->variable] || addresses_.onlyDerives(instruction))
        continue;
      if (!isPlainAccess(instruction, operand, *address)) {
        promoted_[address->variable].reset();
      } else if (instruction.opcode() == Opcode::St) {
        const unsigned bytes = ir::bytesOf(instruction.type());
        for (size_t i = 0; i < valuesOf(instruction).size(); ++i) {
          promoted_[address->variable]->expectStore(address->offset + i * bytes, bytes);
        }
      }
    }
  }

  std::optional<Address> promotedAddress(const ir::Instruction& instruction) const {
    const Operand* operand = addressOperand(instruction);
    const std::optional<Address> address = operand ? addresses_.of(*operand) : std::nullopt;
    return address && promoted_[address->variable] ? address : std::nullopt;
  }

  bool rewrite(ir::BasicBlock& block) {
    const auto isPromoted = [&](const auto& access) { return promotedAddress(access).has_value(); };
    if (std::ranges::none_of(block.instructions, isPromoted)) return false;
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      const std::optional<Address> address = promotedAddress(instruction);
      if (!address) {
        block.instructions.push_back(std::move(instruction));
        continue;
      }
      Emitter emitter(function_, block.instructions, instruction);
      ScalarisedVariable& variable = *promoted_[address->variable];
      uint64_t offset = address->offset;
      for (const Operand& value : valuesOf(instruction)) {
        const ScalarisedVariable::Access access{offset, instruction.type(), value,
                                                instruction.guard};
        if (value.kind != Kind::Sink) {
          instruction.opcode() == Opcode::St ? variable.store(emitter, access)
                                             : variable.load(emitter, access);
        }
        offset += ir::bytesOf(instruction.type());
      }
    }
    return true;
  }

  ir::Function& function_;
  Addresses addresses_;
  /// By variable; empty for one that stays in memory.
  std::vector<std::optional<ScalarisedVariable>> promoted_;
};

}  // namespace

Preserved promoteVariables(Unit& unit) { return Promoter(unit).run(); }

Preserved promoteParameters(Unit& unit) { return Promoter(unit).keepLocals().run(); }

}  // namespace ocelot::transforms
