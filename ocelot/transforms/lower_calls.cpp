#include <algorithm>
#include <string>
#include <utility>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/transforms/block_editor.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Operand;
using Kind = ir::Operand::Kind;

/// A predicate travels as a word.
ir::Type carrierOf(ir::Type type) {
  if (type == ir::Type::Pred) return ir::Type::B32;
  return type == ir::Type::None ? ir::Type::B64 : ir::bitsType(ir::bytesOf(type) * 8);
}

void lowerPrototype(ir::Prototype& prototype) {
  for (auto* formals : {&prototype.parameters, &prototype.results}) {
    for (ir::Variable& formal : *formals) {
      if (formal.type == ir::Type::Pred) formal.type = carrierOf(formal.type);
      formal.space = ir::Space::Param;
    }
  }
}

using CallFilter = std::function<bool(const ir::Instruction& call)>;

class Lowerer {
 public:
  /// Of the calls, it lowers those that `isLowered` picks.
  Lowerer(ir::Function& function, CallFilter isLowered)
      : function_(function),
        isLowered_(std::move(isLowered)),
        isFormal_(function.variables.size()) {
    for (const auto* formals : {&function.parameters, &function.results}) {
      for (const Operand& formal : *formals) {
        if (formal.kind == Kind::Variable) isFormal_[formal.id] = true;
      }
    }
  }

  Preserved lowerSignatureAndCalls() {
    if (!function_.isKernel && takesParameterAddress()) makeIndirectAccessesLocal();
    std::vector<ir::Instruction> prologue;
    Emitter entry(function_, prologue, {.line = function_.line});
    for (Operand& parameter : function_.parameters) {
      if (!parameter.isRegister()) continue;
      const Operand value = replaceWithVariable(parameter);
      load(entry, value, parameter.id, std::nullopt);
    }
    for (Operand& result : function_.results) {
      if (!result.isRegister()) continue;
      const Operand value = replaceWithVariable(result);
      registerResults_.emplace_back(value, result.id);
    }
    lowerBlocks();
    if (prologue.empty()) return Preserved::ControlFlow;
    addEntryBlock(std::move(prologue));
    return Preserved::Nothing;
  }

  void lowerBlocks() {
    for (ir::BasicBlock& block : function_.blocks) lower(block);
  }

 private:
  bool takesParameterAddress() const {
    for (const ir::BasicBlock& block : function_.blocks) {
      for (const ir::Instruction& instruction : block.instructions) {
        if (instruction.opcode() == ir::Opcode::Call) continue;
        for (const Operand& operand : instruction.operands) {
          if (operand.kind == Kind::Variable && !operand.address &&
              function_.variables[operand.id].space == ir::Space::Param) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /// The address of a device function's parameter is a local one.
  void makeIndirectAccessesLocal() {
    for (ir::BasicBlock& block : function_.blocks) {
      for (ir::Instruction& instruction : block.instructions) {
        if (instruction.mnemonic->space() != ir::Space::Param) continue;
        if (instruction.has("param::entry")) continue;
        const Operand* address = addressOperand(instruction);
        if (address != nullptr && !address->isRegister()) continue;
        instruction.mnemonic = &onLocalMemory(*instruction.mnemonic);
      }
    }
  }

  ir::Type typeOf(const Operand& value) const {
    return value.isRegister() ? function_.registers[value.id].type : value.type;
  }

  /// Makes `operand` name a new variable that can hold its value, and returns what it was.
  Operand replaceWithVariable(Operand& operand) {
    const Operand value = operand;
    const ir::Type type = carrierOf(typeOf(value));
    ir::Variable variable{.space = ir::Space::Param, .type = type, .alignment = ir::bytesOf(type)};
    if (value.kind == Kind::Variable) variable = function_.variables[value.id];
    variable.space = ir::Space::Param;
    variable.attributes.clear();
    operand.kind = Kind::Variable;
    operand.id = addVariable(function_, std::move(variable));
    operand.value = 0;
    return value;
  }

  std::string access(std::string opcode, uint32_t variable) const {
    return opcode.append(".param.").append(nameOf(function_.variables[variable].type));
  }

  void store(Emitter& emitter, Operand value, uint32_t variable) const {
    if (value.kind == Kind::Variable) return emitter.copyVariable(value.id, variable);
    if (!value.isRegister() && !value.isImmediate()) {
      const ir::Type type = function_.variables[variable].type;
      value = emitter.compute(type, std::string("mov.").append(nameOf(type)), {value});
    } else if (value.isRegister() && typeOf(value) == ir::Type::Pred) {
      value = emitter.compute(ir::Type::B32, "selp.b32",
                              {Operand::immediate(1), Operand::immediate(0), value});
    }
    emitter.emit(access("st", variable), {addressOf(variable), value});
  }

  void load(Emitter& emitter, const Operand& value, uint32_t variable,
            std::optional<ir::Guard> guard) const {
    if (typeOf(value) == ir::Type::Pred) {
      const Operand word = emitter.compute(ir::Type::B32, "ld.param.b32", {addressOf(variable)});
      emitter.emit("setp.ne.b32", {value, word, Operand::immediate(0)}).guard = guard;
    } else {
      emitter.emit(access("ld", variable), {value, addressOf(variable)}).guard = guard;
    }
  }

  bool isCallVariable(const Operand& operand) const {
    return operand.kind == Kind::Variable && !isFormal_[operand.id] &&
           function_.variables[operand.id].space == ir::Space::Param;
  }

  void lowerCall(ir::Instruction call, std::vector<ir::Instruction>& output) {
    Emitter emitter(function_, output, call);
    std::vector<std::pair<Operand, uint32_t>> results;
    for (Operand& operand : call.operands) {
      const bool isResult = operand.position == analysis::kCallResults;
      if (!isResult && operand.position != analysis::kCallArguments) continue;
      if (isCallVariable(operand)) continue;
      const Operand value = replaceWithVariable(operand);
      if (!isResult) {
        store(emitter, value, operand.id);
      } else if (value.kind != Kind::Sink) {
        results.emplace_back(value, operand.id);
      }
      // What is copied back must be what was there, if the call is not made.
      if (isResult && call.guard && value.kind == Kind::Variable) store(emitter, value, operand.id);
    }

    std::optional<ir::Guard> guard = call.guard;
    if (guard && !results.empty()) {  // A result may overwrite the predicate.
      guard->predicate =
          emitter.compute(ir::Type::Pred, "mov.pred", {Operand::reg(guard->predicate)}).id;
    }
    output.push_back(std::move(call));
    for (const auto& [value, variable] : results) {
      if (value.isRegister()) {
        load(emitter, value, variable, guard);
      } else {
        emitter.copyVariable(variable, value.id);
      }
    }
  }

  void lower(ir::BasicBlock& block) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      if (instruction.opcode() == ir::Opcode::Call && isLowered_(instruction)) {
        lowerCall(std::move(instruction), block.instructions);
        continue;
      }
      if (instruction.opcode() == ir::Opcode::Ret) {
        Emitter emitter(function_, block.instructions, instruction);
        for (const auto& [value, variable] : registerResults_) store(emitter, value, variable);
      }
      block.instructions.push_back(std::move(instruction));
    }
  }

  void addEntryBlock(std::vector<ir::Instruction> code) {
    BlockEditor editor(function_);
    const ir::BlockId entry = editor.add(0);
    function_.blocks[entry].instructions = std::move(code);
    std::vector<ir::BlockId> order = {entry};
    for (ir::BlockId block = 0; block < entry; ++block) order.push_back(block);
    editor.commit(order);
  }

  ir::Function& function_;
  CallFilter isLowered_;
  std::vector<bool> isFormal_;
  /// Each with the variable that now returns it.
  std::vector<std::pair<Operand, uint32_t>> registerResults_;
};

}  // namespace

Preserved lowerCalls(Unit& unit) {
  std::ranges::for_each(unit.function.prototypes, lowerPrototype);
  return Lowerer(unit.function, [](const auto&) { return true; }).lowerSignatureAndCalls();
}

Preserved lowerSignature(Unit& unit) {
  const auto isFormal = [&](const Operand& operand) {
    const auto isSame = [&](const Operand& formal) {
      return formal.kind == Kind::Variable && formal.id == operand.id;
    };
    return operand.kind == Kind::Variable &&
           (std::ranges::any_of(unit.function.parameters, isSame) ||
            std::ranges::any_of(unit.function.results, isSame));
  };
  const auto passesFormal = [&](const ir::Instruction& call) {
    return std::ranges::any_of(call.operands, isFormal);
  };
  return Lowerer(unit.function, passesFormal).lowerSignatureAndCalls();
}

Pass lowerCallsTo(std::function<bool(uint32_t index)> isCallee) {
  return [isCallee = std::move(isCallee)](Unit& unit) {
    const auto isLowered = [&](const ir::Instruction& call) {
      const std::optional<uint32_t> callee = analysis::directCallee(call);
      return callee && isCallee(*callee);
    };
    Lowerer(unit.function, isLowered).lowerBlocks();
    return Preserved::ControlFlow;
  };
}

}  // namespace ocelot::transforms
