#include "ocelot/analysis/aliases.h"

#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/analysis/graph.h"
#include "ocelot/analysis/shape_rules.h"

namespace ocelot::analysis {
namespace {

using ir::Opcode;
using Symbol = Aliases::Symbol;

/// Which variable's address a value is made from.
struct Provenance {
  /// A value only ever moves from `Unseen` to one of the next two, and from there to `Mixed`.
  enum class State : uint8_t { Unseen, NoVariable, OneVariable, Mixed };

  State state = State::Unseen;
  Symbol variable = {};

  bool operator==(const Provenance&) const = default;
};

constexpr Provenance kNoVariable{Provenance::State::NoVariable};
constexpr Provenance kMixed{Provenance::State::Mixed};

Provenance eitherOf(const Provenance& a, const Provenance& b) {
  if (a == Provenance{}) return b;
  return b == Provenance{} || a == b ? a : kMixed;
}

bool namesVariable(const ir::Operand& operand) {
  return operand.kind == ir::Operand::Kind::Variable || operand.kind == ir::Operand::Kind::Global;
}

/// Follows addresses through the values of a function.
class AddressTracker {
 public:
  AddressTracker(const ir::Function& function, const Values& values)
      : function_(function), values_(values), provenance_(values.sources.size()) {
    findProvenance();
    for (ValueId value = 0; value < values.sources.size(); ++value) sums_.push_back({value});
    // A definition comes before the steps that it dominates.
    for (const Values::Step& step : values.steps) noteSum(step);
  }

  Aliases::Place placeOf(const MemoryAccess& access, const Values::Step& step) const {
    const Sum sum = sumOf(step, access.operand);
    Aliases::Place place{.access = access, .base = sum.base, .offset = sum.offset};
    const Provenance provenance = provenanceOf(step, access.operand);
    if (provenance.state == Provenance::State::OneVariable) place.variable = provenance.variable;
    return place;
  }

 private:
  /// As in `Aliases::Place`.
  struct Sum {
    ValueId base = kNoValue;
    int64_t offset = 0;
  };

  const ir::Instruction& instructionOf(const Values::Step& step) const {
    return function_.blocks[step.block].instructions[step.index];
  }

  const Values::Access& accessOf(const Values::Step& step, size_t operand) const {
    return values_.accessesOf(step, instructionOf(step))[operand];
  }

  Provenance provenanceOf(const Values::Step& step, size_t index) const {
    const ir::Operand& operand = instructionOf(step).operands[index];
    if (operand.isRegister()) return provenance_[accessOf(step, index).read];
    if (!namesVariable(operand)) return kNoVariable;
    return {Provenance::State::OneVariable, {operand.kind, operand.id}};
  }

  /// Whether a result still points into a variable if the operand at `index` does.
  static bool carriesAddress(const ir::Instruction& instruction, size_t index) {
    const std::vector<ir::Operand>& operands = instruction.operands;
    if (ir::bitsOf(operands[0].type) < 32 || ir::isFloat(operands[0].type)) return false;
    switch (instruction.opcode()) {
      case Opcode::Mov:
      case Opcode::Cvt:
      case Opcode::Cvta:
        return operands.size() == 2;
      case Opcode::Add:
        return operands.size() == 3;
      case Opcode::Sub:
        return operands.size() == 3 && operands[2].isImmediate();
      case Opcode::Mad:
        return operands.size() == 4 && index == 3;
      default:
        return false;
    }
  }

  Provenance resultOf(const Values::Step& step) const {
    const ir::Instruction& instruction = instructionOf(step);
    // A pointer from memory may lead anywhere, as may any value that is made from no variable.
    if (instruction.does(ir::ReadsMemory) || instruction.opcode() == Opcode::Setp)
      return kNoVariable;
    if (instruction.opcode() == Opcode::Selp) {
      return eitherOf(provenanceOf(step, 1), provenanceOf(step, 2));
    }
    Provenance result = kNoVariable;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Provenance source =
          instruction.operands[i].written ? kNoVariable : provenanceOf(step, i);
      if (source == Provenance{}) return {};
      if (source == kNoVariable) continue;
      result = result == kNoVariable && carriesAddress(instruction, i) ? source : kMixed;
    }
    return result;
  }

  Provenance evaluate(ValueId value) const {
    const auto [kind, index] = values_.sources[value];
    if (kind == Values::Source::Kind::Entry) return kNoVariable;
    if (kind == Values::Source::Kind::Phi) {
      const Values::Phi& phi = values_.phis[index];
      Provenance result = phi.block == 0 ? kNoVariable : Provenance{};
      for (const ValueId each : phi.incoming) result = eitherOf(result, provenance_[each]);
      return result;
    }
    const Values::Step& step = values_.steps[index];
    Provenance result = resultOf(step);
    for (const Values::Access& access : values_.accessesOf(step, instructionOf(step))) {
      if (access.written == value && access.read != kNoValue) {
        result = eitherOf(result, provenance_[access.read]);
      }
    }
    return result;
  }

  /// By value: the values that are made from it.
  Graph dependents() const {
    Graph sources(provenance_.size());
    for (const Values::Phi& phi : values_.phis) sources[phi.value] = phi.incoming;
    for (const Values::Step& step : values_.steps) {
      const auto accesses = values_.accessesOf(step, instructionOf(step));
      for (const Values::Access& result : accesses) {
        if (result.written == kNoValue) continue;
        for (const Values::Access& each : accesses) {
          if (each.read != kNoValue) sources[result.written].push_back(each.read);
        }
      }
    }
    return reversed(sources);
  }

  /// Each value changes at most twice, so this is linear.
  void findProvenance() {
    const Graph next = dependents();
    std::vector<ValueId> pending(provenance_.size());
    for (size_t i = 0; i < pending.size(); ++i) pending[i] = pending.size() - 1 - i;
    while (!pending.empty()) {
      const ValueId value = pending.back();
      pending.pop_back();
      const Provenance updated = eitherOf(provenance_[value], evaluate(value));
      if (std::exchange(provenance_[value], updated) == updated) continue;
      pending.insert(pending.end(), next[value].begin(), next[value].end());
    }
  }

  Sum sumOf(const Values::Step& step, size_t index) const {
    const ir::Operand& operand = instructionOf(step).operands[index];
    if (!operand.isRegister()) return {kNoValue, operand.value};
    return plus(sums_[accessOf(step, index).read], operand.value, operand.type);
  }

  static Sum plus(Sum sum, uint64_t amount, ir::Type type) {
    return {sum.base, hydrazine::signExtend(sum.offset + amount, ir::bitsOf(type))};
  }

  void noteSum(const Values::Step& step) {
    const ir::Instruction& instruction = instructionOf(step);
    const std::vector<ir::Operand>& operands = instruction.operands;
    const Opcode opcode = instruction.opcode();
    const bool copies = opcode == Opcode::Mov && operands.size() == 2;
    const bool moves = (opcode == Opcode::Add || opcode == Opcode::Sub) && operands.size() == 3 &&
                       operands[2].isImmediate() && !instruction.has("sat");
    if (instruction.guard || !(copies || moves) || !operands[0].isRegister()) return;
    const ir::Type type = operands[0].type;
    const bool isAddressType = isScalarInteger(type) && ir::bitsOf(type) >= 32;
    if (!isAddressType || !(operands[1].isRegister() || namesVariable(operands[1]))) return;
    const uint64_t amount = copies ? 0 : operands[2].value;
    sums_[accessOf(step, 0).written] =
        plus(sumOf(step, 1), opcode == Opcode::Sub ? -amount : amount, type);
  }

  const ir::Function& function_;
  const Values& values_;
  /// By value.
  std::vector<Provenance> provenance_;
  std::vector<Sum> sums_;
};

/// A block's own shared memory is part of its cluster's.
ir::Space memoryOf(const ir::Module& module, const Aliases::Place& place) {
  ir::Space space = place.access.space;
  if (space == ir::Space::Generic && place.variable) {
    const auto [kind, id] = *place.variable;
    space = kind == ir::Operand::Kind::Global ? module.variables[id].space : ir::Space::Local;
  }
  if (space == ir::Space::SharedCluster) return ir::Space::Shared;
  // Taking the address of a device function's parameter gives a local one.
  return space == ir::Space::Param ? ir::Space::Local : space;
}

/// All open `.extern .shared` arrays start at the launch's dynamic shared memory.
bool isDynamicShared(const ir::Module& module, const Symbol& symbol) {
  if (symbol.kind != ir::Operand::Kind::Global) return false;
  const ir::Variable& variable = module.variables[symbol.id];
  return variable.space == ir::Space::Shared && variable.linkage == ir::Linkage::Extern;
}

}  // namespace

Aliases::Aliases(const ir::Function& function, Manager& analyses) {
  const auto& values = analyses.get<Values>();
  const AddressTracker tracker(function, values);
  std::vector<bool> reachable(function.blocks.size());
  for (const ir::BlockId block : analyses.get<ControlFlow>().reversePostOrder)
    reachable[block] = true;
  for (const MemoryAccess& access : analyses.get<MemoryAccesses>().all) {
    if (!reachable[access.block]) continue;
    places.push_back(
        tracker.placeOf(access, values.steps[values.firstStep[access.block] + access.index]));
  }
}

Aliases::Overlap Aliases::compare(const ir::Module& module, const Place& a, const Place& b) {
  const ir::Space first = memoryOf(module, a);
  const ir::Space second = memoryOf(module, b);
  if (first != second && first != ir::Space::Generic && second != ir::Space::Generic) {
    return Overlap::Never;
  }
  if (a.variable && b.variable && a.variable != b.variable) {
    const bool shareMemory =
        isDynamicShared(module, *a.variable) && isDynamicShared(module, *b.variable);
    return shareMemory ? Overlap::Maybe : Overlap::Never;
  }
  const bool comparable = a.base == b.base && a.variable == b.variable &&
                          a.access.space == b.access.space && a.access.bytes != 0 &&
                          b.access.bytes != 0;
  if (!comparable) return Overlap::Maybe;
  const uint64_t distance = static_cast<uint64_t>(b.offset) - a.offset;
  if (distance == 0 && a.access.bytes == b.access.bytes) return Overlap::Exactly;
  return distance < a.access.bytes || -distance < b.access.bytes ? Overlap::Maybe : Overlap::Never;
}

}  // namespace ocelot::analysis
