#include <utility>

#include "ocelot/analysis/values.h"
#include "ocelot/transforms/scalar_passes.h"

namespace ocelot::transforms {
namespace {

using analysis::ValueId;
using analysis::Values;

/// Volatile, relaxed and acquiring loads have other effects besides this one.
bool onlyGivesResults(const ir::Instruction& instruction) {
  return instruction.mnemonic->isPure() || instruction.mnemonic->effects == ir::ReadsMemory;
}

/// Finds the steps that have an effect, and those that they or the caller depend on.
class Marker {
 public:
  Marker(const ir::Function& function, const Values& values)
      : function_(function),
        values_(values),
        neededSteps_(values.steps.size()),
        neededValues_(values.sources.size()),
        pending_(values.returned) {}

  std::vector<bool> neededSteps() && {
    for (uint32_t step = 0; step < neededSteps_.size(); ++step) {
      if (!onlyGivesResults(instructionOf(step))) needStep(step);
    }
    while (!pending_.empty()) {
      const ValueId value = pending_.back();
      pending_.pop_back();
      needValue(value);
    }
    return std::move(neededSteps_);
  }

 private:
  const ir::Instruction& instructionOf(uint32_t step) const {
    return function_.blocks[values_.steps[step].block].instructions[values_.steps[step].index];
  }

  std::span<const Values::Access> accessesOf(uint32_t step) const {
    return values_.accessesOf(values_.steps[step], instructionOf(step));
  }

  void needStep(uint32_t step) {
    if (neededSteps_[step]) return;
    neededSteps_[step] = true;
    pending_.push_back(values_.steps[step].guard);
    for (const Values::Access& access : accessesOf(step)) {
      if (access.written == analysis::kNoValue) pending_.push_back(access.read);
    }
  }

  void needValue(ValueId value) {
    if (value == analysis::kNoValue || neededValues_[value]) return;
    neededValues_[value] = true;
    const auto [kind, index] = values_.sources[value];
    if (kind == Values::Source::Kind::Phi) {
      const std::vector<ValueId>& incoming = values_.phis[index].incoming;
      pending_.insert(pending_.end(), incoming.begin(), incoming.end());
    } else if (kind == Values::Source::Kind::Step) {
      needStep(index);
      for (const Values::Access& access : accessesOf(index)) {
        if (access.written == value) pending_.push_back(access.read);  // Kept if the guard fails.
      }
    }
  }

  const ir::Function& function_;
  const Values& values_;
  std::vector<bool> neededSteps_;
  std::vector<bool> neededValues_;
  std::vector<ValueId> pending_;
};

}  // namespace

Preserved eliminateDeadValues(Unit& unit) {
  const Values& values = unit.analyses.get<Values>();
  const std::vector<bool> needed = Marker(unit.function, values).neededSteps();
  Preserved preserved = Preserved::Everything;
  for (const ir::BlockId block : unit.analyses.get<analysis::ControlFlow>().reversePostOrder) {
    std::vector<ir::Instruction>& code = unit.function.blocks[block].instructions;
    uint32_t step = values.firstStep[block];
    for (ir::Instruction& instruction : code) {
      if (!needed[step++]) instruction.mnemonic = nullptr;
    }
    const auto isDead = [](const ir::Instruction& each) { return each.mnemonic == nullptr; };
    if (std::erase_if(code, isDead) != 0) preserved = Preserved::ControlFlow;
  }
  return preserved;
}

}  // namespace ocelot::transforms
