#pragma once

#include <optional>
#include <vector>

#include "ocelot/analysis/values.h"
#include "ocelot/transforms/evaluator.h"
#include "ocelot/transforms/pass.h"

namespace ocelot::transforms {

/// The values that are the same in every thread on every path that can be taken, by the algorithm
/// of Wegman and Zadeck: a value counts as constant, and a block as dead, until shown otherwise.
class ConstantValues {
 public:
  ConstantValues(Unit& unit, Evaluator evaluate);

  bool isReached(ir::BlockId block) const { return reached_[block]; }

  /// Whether the guard of a step holds, if that is known; true if it has none.
  std::optional<bool> guardOf(uint32_t step) const;
  /// The bits of a source, as wide as its type and with `!` applied; or those that a result's
  /// register gets if the instruction runs.
  std::optional<uint64_t> operandOf(uint32_t step, size_t operand) const;
  /// The one target that a `brx.idx` can have.
  std::optional<ir::BlockId> onlyTarget(uint32_t step) const;

 private:
  struct Fact {
    enum class Kind : uint8_t { Unseen, Constant, Varying };
    Kind kind = Kind::Unseen;
    uint64_t bits = 0;

    bool operator==(const Fact&) const = default;
    bool is(uint64_t wanted) const { return kind == Kind::Constant && bits == wanted; }
    std::optional<uint64_t> constant() const;
    /// What holds of a value that may be either.
    Fact meet(const Fact& other) const;
  };
  static constexpr Fact kVarying = {Fact::Kind::Varying, 0};

  /// A step that reads a value, or else a phi and the edge on which the value arrives there.
  struct Use {
    uint32_t user;
    uint32_t edge;
  };

  void findUses();
  void solve();
  void enter(ir::BlockId block);
  void follow(ir::BlockId from, ir::BlockId to);
  void lower(analysis::ValueId value, const Fact& fact);
  void visit(uint32_t step);
  void visitExits(uint32_t step);

  const ir::Instruction& instructionOf(uint32_t step) const;
  Fact guardFact(uint32_t step) const;
  Fact sourceFact(uint32_t step, size_t operand) const;
  Fact resultFact(uint32_t step, size_t operand) const;
  std::optional<Fact> shortcut(uint32_t step) const;

  const ir::Function& function_;
  const analysis::ControlFlow& flow_;
  const analysis::Values& values_;
  Evaluator evaluate_;
  /// By value.
  std::vector<Fact> facts_;
  std::vector<std::vector<Use>> uses_;
  /// By block, and then by predecessor.
  std::vector<bool> reached_;
  std::vector<std::vector<bool>> taken_;
  std::vector<ir::BlockId> newBlocks_;
  std::vector<analysis::ValueId> changedValues_;
};

}  // namespace ocelot::transforms
