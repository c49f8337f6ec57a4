#include "ocelot/transforms/constant_values.h"

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/analysis/graph.h"

namespace ocelot::transforms {
namespace {

using analysis::kNoValue;
using analysis::ValueId;
using ir::Opcode;

constexpr uint32_t kNoEdge = analysis::kNoNode;

}  // namespace

std::optional<uint64_t> ConstantValues::Fact::constant() const {
  return kind == Kind::Constant ? std::optional(bits) : std::nullopt;
}

ConstantValues::Fact ConstantValues::Fact::meet(const Fact& other) const {
  if (kind == Kind::Unseen) return other;
  return other.kind == Kind::Unseen || other == *this ? *this : kVarying;
}

ConstantValues::ConstantValues(Unit& unit, Evaluator evaluate)
    : function_(unit.function),
      flow_(unit.analyses.get<analysis::ControlFlow>()),
      values_(unit.analyses.get<analysis::Values>()),
      evaluate_(evaluate),
      facts_(values_.sources.size()),
      uses_(facts_.size()),
      reached_(function_.blocks.size()) {
  for (const auto& predecessors : flow_.predecessors) taken_.emplace_back(predecessors.size());
  // Nothing is assumed of parameters, nor of registers that were never written.
  std::fill_n(facts_.begin(), function_.registers.size(), kVarying);
  for (const uint32_t phi : values_.phisIn[0]) facts_[values_.phis[phi].value] = kVarying;
  findUses();
  solve();
}

std::optional<bool> ConstantValues::guardOf(uint32_t step) const {
  const std::optional<uint64_t> bits = guardFact(step).constant();
  return bits ? std::optional(*bits != 0) : std::nullopt;
}

std::optional<uint64_t> ConstantValues::operandOf(uint32_t step, size_t operand) const {
  const bool isResult = instructionOf(step).operands[operand].written;
  return (isResult ? resultFact(step, operand) : sourceFact(step, operand)).constant();
}

std::optional<ir::BlockId> ConstantValues::onlyTarget(uint32_t step) const {
  const std::vector<ir::Operand>& operands = instructionOf(step).operands;
  const std::optional<uint64_t> index = sourceFact(step, 0).constant();
  if (!index || *index + 1 >= operands.size()) return std::nullopt;
  return operands[*index + 1].id;
}

void ConstantValues::findUses() {
  const auto note = [&](ValueId value, Use use) {
    if (value != kNoValue && facts_[value] != kVarying) uses_[value].push_back(use);
  };
  for (uint32_t step = 0; step < values_.steps.size(); ++step) {
    note(values_.steps[step].guard, {step, kNoEdge});
    for (const auto& access : values_.accessesOf(values_.steps[step], instructionOf(step))) {
      note(access.read, {step, kNoEdge});
    }
  }
  for (uint32_t phi = 0; phi < values_.phis.size(); ++phi) {
    const std::vector<ValueId>& incoming = values_.phis[phi].incoming;
    for (uint32_t edge = 0; edge < incoming.size(); ++edge) note(incoming[edge], {phi, edge});
  }
}

void ConstantValues::solve() {
  // A block counts as reached once it is entered, so that its steps are first visited in order.
  for (newBlocks_ = {0}; !newBlocks_.empty() || !changedValues_.empty();) {
    if (changedValues_.empty()) {
      const ir::BlockId block = newBlocks_.back();
      newBlocks_.pop_back();
      if (!reached_[block]) enter(block);
      continue;
    }
    const ValueId value = changedValues_.back();
    changedValues_.pop_back();
    for (const auto [user, edge] : uses_[value]) {
      if (edge == kNoEdge) {
        if (reached_[values_.steps[user].block]) visit(user);
      } else if (taken_[values_.phis[user].block][edge]) {
        lower(values_.phis[user].value, facts_[value]);
      }
    }
  }
}

void ConstantValues::enter(ir::BlockId block) {
  reached_[block] = true;
  const std::vector<ir::Instruction>& code = function_.blocks[block].instructions;
  for (uint32_t i = 0; i < code.size(); ++i) visit(values_.firstStep[block] + i);
  if (code.empty() || !code.back().does(ir::Terminates)) follow(block, block + 1);
}

void ConstantValues::follow(ir::BlockId from, ir::BlockId to) {
  const size_t edge = analysis::edgeIndex(flow_, from, to);
  if (taken_[to][edge]) return;
  taken_[to][edge] = true;
  for (const uint32_t index : values_.phisIn[to]) {
    const analysis::Values::Phi& phi = values_.phis[index];
    lower(phi.value, facts_[phi.incoming[edge]]);
  }
  newBlocks_.push_back(to);
}

void ConstantValues::lower(ValueId value, const Fact& fact) {
  const Fact lowered = facts_[value].meet(fact);
  if (lowered == facts_[value]) return;
  facts_[value] = lowered;
  changedValues_.push_back(value);
}

void ConstantValues::visit(uint32_t step) {
  const Fact guard = guardFact(step);
  if (guard.kind == Fact::Kind::Unseen) return;
  const ir::Instruction& instruction = instructionOf(step);
  if (instruction.does(ir::Terminates)) return visitExits(step);

  const auto accesses = values_.accessesOf(values_.steps[step], instruction);
  for (size_t i = 0; i < accesses.size(); ++i) {
    const auto [before, after] = accesses[i];
    if (after == kNoValue || facts_[after] == kVarying) continue;
    if (!guard.is(0)) lower(after, resultFact(step, i));
    if (!guard.is(1)) lower(after, facts_[before]);
  }
}

void ConstantValues::visitExits(uint32_t step) {
  const ir::Instruction& instruction = instructionOf(step);
  const ir::BlockId block = values_.steps[step].block;
  const Fact guard = guardFact(step);
  if (!guard.is(1)) follow(block, block + 1);
  if (guard.is(0)) return;
  if (instruction.opcode() == Opcode::Brx) {
    if (sourceFact(step, 0).kind == Fact::Kind::Unseen) return;
    if (const auto target = onlyTarget(step)) return follow(block, *target);
  }
  for (const ir::Operand& operand : instruction.operands) {
    if (operand.kind == ir::Operand::Kind::Label) follow(block, operand.id);
  }
}

const ir::Instruction& ConstantValues::instructionOf(uint32_t step) const {
  return function_.blocks[values_.steps[step].block].instructions[values_.steps[step].index];
}

ConstantValues::Fact ConstantValues::guardFact(uint32_t step) const {
  const std::optional<ir::Guard>& guard = instructionOf(step).guard;
  if (!guard) return {Fact::Kind::Constant, 1};
  Fact fact = facts_[values_.steps[step].guard];
  if (fact.kind == Fact::Kind::Constant && guard->negated) fact.bits ^= 1;
  return fact;
}

ConstantValues::Fact ConstantValues::sourceFact(uint32_t step, size_t operand) const {
  const ir::Operand& source = instructionOf(step).operands[operand];
  if (source.address || !(source.isRegister() || source.isImmediate())) return kVarying;
  Fact fact = source.isImmediate()
                  ? Fact{Fact::Kind::Constant, static_cast<uint64_t>(source.value)}
                  : facts_[values_.accesses[values_.steps[step].firstAccess + operand].read];
  if (fact.kind != Fact::Kind::Constant) return fact;
  fact.bits &= hydrazine::lowBits(ir::bitsOf(source.type));
  if (source.negated && source.type == ir::Type::Pred) fact.bits ^= 1;
  return fact;
}

/// The result of an instruction that one of its sources can decide alone.
std::optional<ConstantValues::Fact> ConstantValues::shortcut(uint32_t step) const {
  const ir::Instruction& instruction = instructionOf(step);
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::Selp) {
    const Fact choice = sourceFact(step, 3);
    if (choice == kVarying) return sourceFact(step, 1).meet(sourceFact(step, 2));
    return choice.kind == Fact::Kind::Unseen ? choice : sourceFact(step, choice.is(1) ? 1 : 2);
  }
  const bool isIntegerProduct = opcode == Opcode::Mul && !ir::isFloat(instruction.type());
  if (opcode != Opcode::And && opcode != Opcode::Or && !isIntegerProduct) return std::nullopt;
  const uint64_t absorbing =
      opcode == Opcode::Or ? hydrazine::lowBits(ir::bitsOf(instruction.type())) : 0;
  if (!sourceFact(step, 1).is(absorbing) && !sourceFact(step, 2).is(absorbing)) return std::nullopt;
  return Fact{Fact::Kind::Constant, absorbing};
}

ConstantValues::Fact ConstantValues::resultFact(uint32_t step, size_t operand) const {
  const ir::Instruction& instruction = instructionOf(step);
  const ir::Operand& result = instruction.operands[operand];
  if (!instruction.mnemonic->isPure() || !result.isRegister()) return kVarying;
  const unsigned width = ir::bitsOf(function_.registers[result.id].type);
  if (width > 64 || (width != ir::bitsOf(result.type) && ir::isFloat(result.type))) return kVarying;
  if (const std::optional<Fact> fact = shortcut(step)) return *fact;

  std::vector<uint64_t> bits(instruction.operands.size());
  for (size_t i = 0; i < bits.size(); ++i) {
    if (instruction.operands[i].written) continue;
    const Fact source = sourceFact(step, i);
    if (source.kind != Fact::Kind::Constant) return source;
    bits[i] = source.bits;
  }
  if (!evaluate_(instruction, bits)) return kVarying;
  // The register of a `cvt` may be wider than its type.
  const uint64_t extended = ir::isSigned(result.type)
                                ? hydrazine::signExtend(bits[operand], ir::bitsOf(result.type))
                                : bits[operand];
  return {Fact::Kind::Constant, extended & hydrazine::lowBits(width)};
}

}  // namespace ocelot::transforms
