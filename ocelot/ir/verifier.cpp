#include "ocelot/ir/verifier.h"

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/ir/binder.h"
#include "ocelot/ir/printer.h"

namespace ocelot::ir {
namespace {

using hydrazine::Error;
using Kind = Operand::Kind;

void require(bool condition, const char* problem) {
  if (!condition) throw Error(problem);
}

bool exists(const Module& module, const Function& function, const Operand& operand) {
  switch (operand.kind) {
    case Kind::Register:
      return operand.id < function.registers.size();
    case Kind::Special:
      return operand.id <= static_cast<uint32_t>(Special::EnvReg31);
    case Kind::Variable:
      return operand.id < function.variables.size();
    case Kind::Global:
      return operand.id < module.variables.size();
    case Kind::Function:
      return operand.id < module.functions.size();
    case Kind::Label:
      return operand.id < function.blocks.size();
    case Kind::Prototype:
      return operand.id < function.prototypes.size();
    default:
      return true;
  }
}

/// What must hold before the instruction can even be printed.
void verifyReferences(const Module& module, const Function& function,
                      const Instruction& instruction) {
  require(instruction.mnemonic != nullptr, "an instruction has no mnemonic");
  require(instruction.location <= module.locations.size(), "a location does not exist");
  require(!instruction.guard || instruction.guard->predicate < function.registers.size(),
          "a guard does not exist");
  for (const Operand& operand : instruction.operands) {
    require(exists(module, function, operand),
            "an operand refers to something that does not exist");
  }
}

void verifyCall(const Module& module, const Function& function, const Instruction& call) {
  require(call.at(kCallee).size() == 1, "a call needs one callee");
  const auto verifyCounts = [&](size_t results, size_t parameters) {
    // The last parameter may be the optional list of a variadic function.
    const size_t arguments = call.at(kCallArguments).size();
    require(call.at(kCallResults).size() == results && arguments <= parameters &&
                arguments + 1 >= parameters,
            "the call does not match its callee");
  };
  if (const Operand& callee = call.at(kCallee).front(); callee.kind == Kind::Function) {
    const Function& target = module.functions[callee.id];
    verifyCounts(target.results.size(), target.parameters.size());
    return;
  }
  require(call.at(kCallPrototype).size() == 1 &&
              call.at(kCallPrototype).front().kind == Kind::Prototype,
          "an indirect call needs a prototype");
  const Prototype& prototype = function.prototypes[call.at(kCallPrototype).front().id];
  verifyCounts(prototype.results.size(), prototype.parameters.size());
}

void verifyOperands(const Function& function, const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const std::vector<Operand> written(
      operands.begin(),
      std::ranges::find(operands, true, [](const Operand& operand) { return operand.implicit; }));
  const Form& form = findForm(function, *instruction.mnemonic, written);
  require(operands.size() >= form.slots.size(), "the carry flag is missing");
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const Slot& slot = form.slotAt(i);
    const bool shortAddress = slot.kind == Slot::Kind::Address && operand.type == Type::U32;
    require(operand.type == slot.type || shortAddress, "an operand has the wrong type");
    require(operand.written == slot.written, "an operand is wrongly marked as read or written");
    require(!operand.isImmediate() || (operand.value & ~hydrazine::lowBits(bitsOf(slot.type))) == 0,
            "an immediate is wider than its type");
  }
}

void verifyInstruction(const Module& module, const Function& function,
                       const Instruction& instruction, bool isLast) {
  verifyReferences(module, function, instruction);
  try {
    require(isLast || !instruction.does(Terminates), "a block goes on after its terminator");
    require(
        !instruction.guard || function.registers[instruction.guard->predicate].type == Type::Pred,
        "the guard is not a predicate");
    if (instruction.opcode() == Opcode::Call) {
      verifyCall(module, function, instruction);
    } else if (instruction.opcode() != Opcode::Unsupported) {
      verifyOperands(function, instruction);
    }
  } catch (const Error& error) {
    throw Error(std::string(error.what()) + ", at " + print(module, function, instruction));
  }
}

void verifyBody(const Module& module, const Function& function) {
  for (const BasicBlock& block : function.blocks) {
    for (const Instruction& instruction : block.instructions) {
      verifyInstruction(module, function, instruction, &instruction == &block.instructions.back());
    }
  }
  const std::vector<Instruction>& last = function.blocks.back().instructions;
  require(!last.empty() && last.back().does(Terminates) && !last.back().guard,
          "control falls off the last block");
}

}  // namespace

void verify(const Module& module, const Function& function) {
  try {
    for (const auto* list : {&function.results, &function.parameters}) {
      for (const Operand& operand : *list) {
        require((operand.isRegister() || operand.kind == Kind::Variable) &&
                    exists(module, function, operand),
                "a parameter does not exist");
      }
    }
    if (function.isDefined()) verifyBody(module, function);
  } catch (const Error& error) {
    throw Error("invalid IR in " + function.name + ": " + error.what());
  }
}

void verify(const Module& module) {
  for (const Variable& variable : module.variables) {
    const auto isSound = [&](const Relocation& relocation) {
      return exists(module, {}, relocation.target) &&
             relocation.offset + relocation.bytes <= variable.bytes();
    };
    if (variable.initializer.size() > variable.bytes() ||
        !std::ranges::all_of(variable.relocations, isSound)) {
      throw Error("invalid IR in the initial value of " + variable.name);
    }
  }
  for (const Function& function : module.functions) verify(module, function);
}

}  // namespace ocelot::ir
