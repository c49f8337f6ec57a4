#include <fmt/format.h>

#include "ocelot/ir/print_declaration.h"
#include "ocelot/ir/printer.h"

namespace ocelot::ir {
namespace {

using Kind = Operand::Kind;

std::string printBase(const Module& module, const Function& function, const Operand& operand) {
  switch (operand.kind) {
    case Kind::Register:
      return identifier(function.registers[operand.id].name);
    case Kind::Immediate:
      return printConstant(operand.value, operand.type);
    case Kind::Special:
      return nameOf(operand.special());
    case Kind::Variable:
      return function.variables[operand.id].name;
    case Kind::Global:
      return module.variables[operand.id].name;
    case Kind::Function:
      return module.functions[operand.id].name;
    case Kind::Label: {
      const std::string& label = function.blocks[operand.id].label;
      return label.empty() ? fmt::format("$block{}", operand.id) : label;
    }
    case Kind::Prototype:
      return fmt::format("$prototype{}", operand.id);
    default:
      return "_";
  }
}

std::string printScalar(const Module& module, const Function& function, const Operand& operand) {
  std::string text;
  if (operand.negated) text += operand.type == Type::Pred ? '!' : '-';
  text += printBase(module, function, operand);
  if (operand.selector[0] != 0) text += fmt::format(".{}", operand.selector);
  if (!operand.isImmediate() && operand.value != 0) text += fmt::format("+{}", operand.value);
  return text;
}

/// The operands of one position. `brackets` are those that go around a list.
std::string printPosition(const Module& module, const Function& function,
                          std::span<const Operand> operands, std::string_view brackets) {
  std::string text;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (i != 0) text += operand.paired ? "|" : ", ";
    if (operand.listed && (i == 0 || !operands[i - 1].listed)) text += brackets.front();
    text += printScalar(module, function, operand);
    if (operand.listed && (i + 1 == operands.size() || !operands[i + 1].listed)) {
      text += brackets.back();
    }
  }
  return operands.front().address ? "[" + text + "]" : text;
}

}  // namespace

std::string print(const Module& module, const Function& function, const Instruction& instruction) {
  std::string text;
  if (const auto& guard = instruction.guard) {
    text = fmt::format("@{}{} ", guard->negated ? "!" : "",
                       identifier(function.registers[guard->predicate].name));
  }
  text += instruction.mnemonic->text;

  const bool isCall = instruction.opcode() == Opcode::Call;
  const unsigned positions =
      instruction.operands.empty() ? 0 : instruction.operands.back().position + 1;
  std::string_view separator = " ";
  for (unsigned position = 0; position < positions; ++position) {
    const auto operands = instruction.at(position);
    if (!operands.empty()) {
      text += separator;
      text += printPosition(module, function, operands, isCall ? "()" : "{}");
      separator = ", ";
    } else if (isCall && position == kCallArguments) {
      text += ", ()";
    }
  }
  return text + ";";
}

std::string describePosition(const Module& module, const Instruction& instruction) {
  std::string inPtx = fmt::format("PTX line {}", instruction.line);
  if (instruction.location == 0) return inPtx;
  const Location& location = module.locations[instruction.location - 1];
  const std::string& path = module.files[location.file];
  if (path.empty() || location.line == 0) return inPtx;
  return fmt::format("{}:{} ({})", path.substr(path.find_last_of("/\\") + 1), location.line, inPtx);
}

}  // namespace ocelot::ir
