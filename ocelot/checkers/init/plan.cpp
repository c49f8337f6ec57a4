#include "ocelot/checkers/init/plan.h"

#include <algorithm>

#include "ocelot/analysis/liveness.h"

namespace ocelot::checkers {
namespace {

using ir::Opcode;
using Entry = InitPlan::Entry;
using InitRule = InitPlan::Rule;

/// The first two sources as tables of `lop3`.
constexpr uint8_t kA = 0xf0;
constexpr uint8_t kB = 0xcc;

constexpr uint8_t kFirstSource = 1 << 1;
constexpr uint8_t kTwoSources = 1 << 1 | 1 << 2;

Entry moving(InitRule rule, const ir::Instruction& instruction, uint8_t data) {
  const auto operation = semantics::findOperation(instruction);
  return operation ? Entry{rule, 0, data, *operation} : Entry{};
}

bool isPlainInteger(const ir::Instruction& instruction) {
  const auto isInteger = [](ir::Type type) {
    return !ir::isFloat(type) && type != ir::Type::U16x2 && type != ir::Type::S16x2;
  };
  return std::ranges::all_of(instruction.mnemonic->types, isInteger) && !instruction.has("sat") &&
         std::ranges::none_of(instruction.operands,
                              [](const ir::Operand& each) { return each.implicit; });
}

Entry collectiveEntry(const ir::Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::Shfl:
      return moving(InitRule::Shuffle, instruction, kFirstSource);
    case Opcode::Vote:
      return {instruction.has("ballot") ? InitRule::Ballot : InitRule::Pool};
    case Opcode::Redux:
      return {InitRule::Pool};
    default:
      return {InitRule::Forget};
  }
}

Entry integerEntry(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  switch (instruction.opcode()) {
    case Opcode::And:
      return {InitRule::Bitwise, kA & kB};
    case Opcode::Or:
      return {InitRule::Bitwise, kA | kB};
    case Opcode::Xor:
      return {InitRule::Bitwise, kA ^ kB};
    case Opcode::Not:
      return {InitRule::Bitwise, static_cast<uint8_t>(~kA)};
    case Opcode::Lop3:
      return operands.size() == 5
                 ? Entry{InitRule::Bitwise, static_cast<uint8_t>(operands[4].value)}
                 : Entry{};
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Neg:
      return {InitRule::Carry};
    case Opcode::Mul:
    case Opcode::Mad:
      return {instruction.has("lo") ? InitRule::Product : InitRule::Mix};
    case Opcode::Setp:
      return {operands.size() == 3 ? InitRule::Compare : InitRule::Mix};
    case Opcode::Cvt:
    case Opcode::Shl:
    case Opcode::Shr:
    case Opcode::Bfe:
    case Opcode::Brev:
    case Opcode::Szext:
      return moving(InitRule::Rearrange, instruction, kFirstSource);
    case Opcode::Shf:
    case Opcode::Prmt:
    case Opcode::Bfi:
      return moving(InitRule::Rearrange, instruction, kTwoSources);
    default:
      return {};
  }
}

Entry entryFor(const Step& step) {
  const ir::Instruction& instruction = *step.instruction;
  if (step.role == Role::Collective) return collectiveEntry(instruction);
  const auto isWide = [](const ir::Operand& operand) { return ir::bitsOf(operand.type) > 64; };
  if (!instruction.mnemonic->isPure() || instruction.opcode() == Opcode::Unsupported ||
      std::ranges::any_of(instruction.operands, isWide)) {
    return {InitRule::Forget};
  }
  if (instruction.opcode() == Opcode::Selp) return {InitRule::Select};
  if (instruction.opcode() == Opcode::Mov) {
    return instruction.operands.size() == 2
               ? Entry{InitRule::Copy}
               : moving(InitRule::Rearrange, instruction, kFirstSource);
  }
  return isPlainInteger(instruction) ? integerEntry(instruction) : Entry{};
}

}  // namespace

InitPlan::InitPlan(const ir::Function& code, const std::vector<Step>& steps) {
  for (const Step& step : steps) entries.push_back(entryFor(step));
  const analysis::Liveness liveness(code, analysis::ControlFlow(code));
  hydrazine::forEachMember(liveness.liveIn.front(),
                           [&](ir::RegisterId id) { unset.push_back(id); });
}

}  // namespace ocelot::checkers
