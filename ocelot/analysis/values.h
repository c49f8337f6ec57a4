#pragma once

#include <span>
#include <vector>

#include "ocelot/analysis/manager.h"

namespace ocelot::analysis {

/// An index into `Values::sources`.
using ValueId = uint32_t;
constexpr ValueId kNoValue = ~ValueId{0};

/// Pruned static single assignment form, kept beside a function that itself stays as it is: each
/// write to a register makes a value, and each read sees exactly one.
struct Values {
  Values(const ir::Function& function, Manager& analyses);

  /// What makes a value.
  struct Source {
    enum class Kind : uint8_t {
      Entry,  ///< What register `index` holds as the function starts; also the value's own id
      Step,   ///< `index` is into `steps`
      Phi,    ///< `index` is into `phis`
    };
    Kind kind;
    uint32_t index;
  };

  /// An instruction in a reachable block.
  struct Step {
    ir::BlockId block;
    /// Its place in the block.
    uint32_t index;
    ValueId guard;
    /// Where its operands start in `accesses`.
    uint32_t firstAccess;
  };

  /// What an instruction does with one operand; `kNoValue` where that is not a register.
  struct Access {
    /// Also set for a result under a guard, which may keep this value.
    ValueId read = kNoValue;
    ValueId written = kNoValue;
  };

  /// Where paths meet on which a live register holds different values.
  struct Phi {
    ir::BlockId block;
    ir::RegisterId reg;
    ValueId value;
    /// One for each of `ControlFlow::predecessors`. In block 0 the entry value arrives too.
    std::vector<ValueId> incoming;
  };

  /// One for each of `instruction`'s operands, which must be the instruction of `step`.
  std::span<const Access> accessesOf(const Step& step, const ir::Instruction& instruction) const {
    return std::span(accesses).subspan(step.firstAccess, instruction.operands.size());
  }

  std::vector<Source> sources;
  /// Block by block, in a pre-order of the dominator tree.
  std::vector<Step> steps;
  std::vector<Access> accesses;
  std::vector<Phi> phis;
  /// By block: the index of its first step, and its phis.
  std::vector<uint32_t> firstStep;
  std::vector<std::vector<uint32_t>> phisIn;
  /// What the registers among `Function::results` may hold as the function returns.
  std::vector<ValueId> returned;
};

/// The place of `from` among the predecessors of `to`, and so in `Phi::incoming`.
size_t edgeIndex(const ControlFlow& flow, ir::BlockId from, ir::BlockId to);

}  // namespace ocelot::analysis
