// The rules are those of ptxas 13.0 for sm_90:
//  - Nothing is fused in a module built for debugging.
//  - A product is fused only if all its uses, directly or through copies and negations, are
//    additions of its own type and `.ftz` mode.
//  - They must lie in its own stretch of straight code, unless a factor is a constant: an
//    immediate, or a kernel parameter or `.const` variable at a fixed address.
//  - Products with a single use go first. Then each addition in turn takes the operand with fewer
//    uses, or the left one. A product that has become the addend of an `fma` is fused no further.
// ptxas may also move or repeat a multiplication before it fuses, which is not imitated.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ocelot/analysis/live_ranges.h"
#include "ocelot/ir/queries.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;

bool isMultiplication(const Instruction& instruction) {
  return instruction.opcode() == Opcode::Mul && !instruction.guard &&
         instruction.operands[0].isRegister() && ir::isContractible(instruction) &&
         !instruction.has("sat");
}

bool isAddition(const Instruction& instruction) {
  return (instruction.opcode() == Opcode::Add || instruction.opcode() == Opcode::Sub) &&
         ir::isContractible(instruction);
}

/// Whether ptxas makes branches of this instruction before it fuses.
bool endsStretch(const Instruction& instruction) {
  const ir::Type type = instruction.type();
  switch (instruction.opcode()) {
    case Opcode::Call:
    case Opcode::Membar:
    case Opcode::Fence:
      return true;
    case Opcode::Div:
    case Opcode::Rem:
    case Opcode::Rcp:
    case Opcode::Sqrt:
      if (!ir::isFloat(type)) return ir::isSigned(type) || type == ir::Type::U64;
      return !instruction.has("approx") && !instruction.has("full");
    case Opcode::Rsqrt:
      return type == ir::Type::F64 && !instruction.has("ftz");
    default:
      return instruction.guard && !instruction.mnemonic->isPure();
  }
}

/// If a multiplication is by the constant 1 or -1: whether it is by -1.
std::optional<bool> unitFactor(const Instruction& multiplication) {
  const Operand& factor = multiplication.operands[2];
  if (!factor.isImmediate()) return std::nullopt;
  double value = 0;
  if (factor.type == ir::Type::F64) value = std::bit_cast<double>(factor.value);
  if (factor.type == ir::Type::F32) value = std::bit_cast<float>(uint32_t(factor.value));
  return value == 1 || value == -1 ? std::optional(value < 0) : std::nullopt;
}

struct Product {
  const Instruction* multiplication = nullptr;
  uint32_t stretch = 0;
  bool hasConstantFactor = false;
  /// The copies and negations that pass it on.
  std::vector<const Instruction*> carriers;
  uint32_t uses = 0;
  uint32_t fusedUses = 0;
  /// Something needs the rounded value.
  bool isRounded = false;
  /// For each factor: how often its register had been written, and whether it is written again
  /// before an addition needs it.
  std::array<uint32_t, 2> factorWrites = {};
  std::array<bool, 2> factorIsLost = {};
  /// What the additions multiply.
  std::array<Operand, 2> factors;
};

/// ptxas knows that this is not negative, but only in single precision.
bool isSquare(const Product& product) {
  const auto& [left, right] = product.factors;
  return left.type == ir::Type::F32 && left.isRegister() && right.isRegister() &&
         left.id == right.id;
}

/// A product, or its negative.
struct Term {
  size_t product = 0;
  bool negated = false;
};

struct Addition {
  const Instruction* instruction = nullptr;
  std::array<std::optional<Term>, 2> terms;
  /// The operand that is fused.
  std::optional<unsigned> side;
};

class Fuser {
 public:
  Fuser(Unit& unit, bool keepsProducts)
      : keepsProducts_(keepsProducts),
        function_(unit.function),
        flow_(unit.analyses.get<analysis::ControlFlow>()),
        ranges_(unit.analyses.get<analysis::LiveRanges>()),
        held_(function_.registers.size()),
        writes_(held_.size()),
        isConstant_(held_.size()) {}

  Preserved run() {
    for (const ir::BlockId block : flow_.reversePostOrder) {
      for (const Instruction& instruction : function_.blocks[block].instructions)
        visit(instruction);
      // An only successor comes straight after its only predecessor in this order.
      if (!runsStraightOn(block)) leaveStraightCode(block);
    }
    for (const Operand& result : function_.results) needRounded(result);
    for (Addition& addition : additions_) choose(addition, true);
    for (Addition& addition : additions_) choose(addition, false);
    if (fused_.empty()) return Preserved::Everything;
    rewrite();
    return Preserved::ControlFlow;
  }

 private:
  bool runsStraightOn(ir::BlockId block) const {
    const std::vector<ir::BlockId>& next = flow_.successors[block];
    return !flow_.canLeave[block] && next.size() == 1 && next[0] != 0 &&
           flow_.predecessors[next[0]].size() == 1;
  }

  bool isLiveAfter(ir::BlockId block, ir::RegisterId id) {
    const auto [known, isNew] = liveIn_.try_emplace(id);
    std::vector<ir::BlockId>& live = known->second;
    if (isNew) {
      live = ranges_.liveIn(id);
      std::ranges::sort(live);
    }
    const auto isLiveIn = [&](ir::BlockId next) { return std::ranges::binary_search(live, next); };
    const auto isHeld = [&](const Operand& result) {
      return result.isRegister() && result.id == id;
    };
    return std::ranges::any_of(flow_.successors[block], isLiveIn) ||
           (flow_.canLeave[block] && std::ranges::any_of(function_.results, isHeld));
  }

  void leaveStraightCode(ir::BlockId block) {
    ++stretch_;
    for (const ir::RegisterId id : std::exchange(unsettledHolders_, {})) {
      if (held_[id] && isLiveAfter(block, id)) needRounded(Operand::reg(id));
      held_[id].reset();
    }
  }

  std::optional<Term> termIn(const Operand& operand) const {
    return operand.isRegister() ? held_[operand.id] : std::nullopt;
  }

  uint32_t writesTo(const Operand& operand) const {
    return operand.isRegister() ? writes_[operand.id] : 0;
  }

  bool isConstant(const Operand& operand) const {
    if (operand.isRegister()) return isConstant_[operand.id];
    if (operand.kind != Operand::Kind::Variable) return operand.kind != Operand::Kind::Special;
    return ir::namesKernelParameter(function_, operand);
  }

  bool givesConstant(const Instruction& instruction) const {
    const Opcode opcode = instruction.opcode();
    const ir::Space space = instruction.mnemonic->space();
    const bool keepsConstants =
        opcode == Opcode::Mov || opcode == Opcode::Neg ||
        (opcode == Opcode::Add && !ir::isFloat(instruction.type())) ||
        (opcode == Opcode::Ld && (space == ir::Space::Param || space == ir::Space::Const));
    return keepsConstants && std::ranges::all_of(instruction.operands, [&](const Operand& operand) {
             return operand.written || isConstant(operand);
           });
  }

  void visit(const Instruction& instruction) {
    if (endsStretch(instruction)) ++stretch_;
    std::optional<Term> result = carry(instruction);
    if (!result && isAddition(instruction)) {
      noteAddition(instruction);
    } else if (!result) {
      for (const Operand& operand : instruction.operands) {
        if (!operand.written) needRounded(operand);
      }
      result = noteProduct(instruction);
    }
    for (const Operand& operand : instruction.operands) {
      if (!operand.isRegister() || !operand.written) continue;
      if (instruction.guard) needRounded(operand);
      ++writes_[operand.id];
      held_[operand.id] = result;
      if (ranges_.isSettled(operand.id)) {
        isConstant_[operand.id] = givesConstant(instruction);
      } else if (result) {
        unsettledHolders_.push_back(operand.id);
      }
    }
  }

  void needRounded(const Operand& operand) {
    if (const auto term = termIn(operand)) products_[term->product].isRounded = true;
  }

  /// The term that an instruction passes on to its result, if that is all it does.
  std::optional<Term> carry(const Instruction& instruction) {
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.guard || operands.size() < 2 || !operands[0].isRegister()) return std::nullopt;
    std::optional<Term> term = termIn(operands[1]);
    if (!term) return std::nullopt;
    Product& product = products_[term->product];

    std::optional<bool> negates;
    if (instruction.opcode() == Opcode::Mov) {
      if (operands.size() == 2) negates = false;
    } else if (instruction.type() == product.multiplication->type() &&
               (!instruction.has("ftz") || product.multiplication->has("ftz"))) {
      if (instruction.opcode() == Opcode::Neg) negates = true;
      if (instruction.opcode() == Opcode::Abs && isSquare(product)) negates = term->negated;
      if (isMultiplication(instruction)) negates = unitFactor(instruction);
    }
    if (!negates) return std::nullopt;
    product.carriers.push_back(&instruction);
    return Term{term->product, term->negated != *negates};
  }

  std::optional<Term> noteProduct(const Instruction& instruction) {
    if (!isMultiplication(instruction) || unitFactor(instruction)) return std::nullopt;
    const Operand& left = instruction.operands[1];
    const Operand& right = instruction.operands[2];
    if (left.isImmediate() && right.isImmediate()) return std::nullopt;
    products_.push_back({.multiplication = &instruction,
                         .stretch = stretch_,
                         .hasConstantFactor = isConstant(left) || isConstant(right),
                         .factorWrites = {writesTo(left), writesTo(right)},
                         .factors = {left, right}});
    return Term{products_.size() - 1};
  }

  void noteAddition(const Instruction& instruction) {
    const Addition addition{&instruction,
                            {termIn(instruction.operands[1]), termIn(instruction.operands[2])}};
    const auto& [left, right] = addition.terms;
    const bool usesOneTwice = left && right && left->product == right->product;
    for (const std::optional<Term>& term : addition.terms) {
      if (!term) continue;
      Product& product = products_[term->product];
      ++product.uses;
      const bool isFar = product.stretch != stretch_;
      if (usesOneTwice || (isFar && !product.hasConstantFactor) ||
          instruction.type() != product.multiplication->type() ||
          instruction.has("ftz") != product.multiplication->has("ftz")) {
        product.isRounded = true;
      }
      for (unsigned i = 0; i < 2; ++i) {
        const Operand& factor = product.factors[i];
        if (!factor.isRegister() || ranges_.isSettled(factor.id)) continue;
        if (isFar || writesTo(factor) != product.factorWrites[i]) product.factorIsLost[i] = true;
      }
    }
    if (left || right) additions_.push_back(addition);
  }

  void choose(Addition& addition, bool singleUseOnly) {
    if (addition.side) return;
    Product* best = nullptr;
    for (unsigned side = 0; side < 2; ++side) {
      if (!addition.terms[side]) continue;
      Product& product = products_[addition.terms[side]->product];
      if (product.isRounded || (singleUseOnly && product.uses != 1)) continue;
      if (best != nullptr && best->uses <= product.uses) continue;
      best = &product;
      addition.side = side;
    }
    if (best == nullptr) return;
    ++best->fusedUses;
    if (const auto& addend = addition.terms[1 - *addition.side]) {
      products_[addend->product].isRounded = true;
    }
    fused_[addition.instruction] = &addition;
  }

  void rewrite() {
    std::unordered_map<const Instruction*, Product*> made;
    std::unordered_set<const Instruction*> unneeded;
    for (Product& product : products_) {
      if (product.fusedUses == 0) continue;
      made[product.multiplication] = &product;
      if (keepsProducts_ || product.fusedUses != product.uses) continue;
      unneeded.insert(product.multiplication);
      unneeded.insert(product.carriers.begin(), product.carriers.end());
    }
    for (const ir::BlockId block : flow_.reversePostOrder) {
      std::vector<Instruction>& output = function_.blocks[block].instructions;
      for (Instruction& instruction : std::exchange(output, {})) {
        Emitter emitter(function_, output, instruction);
        if (const auto product = made.find(&instruction); product != made.end()) {
          keepFactors(emitter, *product->second);
        }
        if (const auto addition = fused_.find(&instruction); addition != fused_.end()) {
          emitFused(emitter, *addition->second);
        } else if (!unneeded.contains(&instruction)) {
          output.push_back(std::move(instruction));
        }
      }
    }
  }

  void keepFactors(Emitter& emitter, Product& product) const {
    for (unsigned i = 0; i < 2; ++i) {
      if (!product.factorIsLost[i]) continue;
      const ir::Type type = function_.registers[product.factors[i].id].type;
      const std::string copy = "mov.b" + std::to_string(ir::bitsOf(type));
      product.factors[i] = emitter.compute(type, copy, {product.factors[i]});
    }
  }

  void emitFused(Emitter& emitter, const Addition& addition) const {
    const Instruction& instruction = *addition.instruction;
    const ir::Type type = instruction.type();
    const auto negatedIf = [&](bool negate, const Operand& value) {
      if (!negate) return value;
      const bool isWide = type == ir::Type::F32 || type == ir::Type::F64;
      return emitter.compute(isWide ? type : ir::bitsType(ir::bitsOf(type)),
                             std::string("neg.").append(nameOf(type)), {value});
    };
    const unsigned side = *addition.side;
    const Term& term = *addition.terms[side];
    const auto& [left, right] = products_[term.product].factors;
    const bool subtracts = instruction.opcode() == Opcode::Sub;
    const Operand factor = negatedIf(term.negated != (subtracts && side == 1), left);
    const Operand addend = negatedIf(subtracts && side == 0, instruction.operands[2 - side]);

    std::string mnemonic = "fma.rn";
    for (const std::string& word : instruction.mnemonic->words) mnemonic.append(".").append(word);
    emitter.emit(mnemonic, {instruction.operands[0], factor, right, addend}).guard =
        instruction.guard;
  }

  bool keepsProducts_;
  ir::Function& function_;
  const analysis::ControlFlow& flow_;
  const analysis::LiveRanges& ranges_;
  /// The results of `ranges_.liveIn` so far, sorted.
  std::unordered_map<ir::RegisterId, std::vector<ir::BlockId>> liveIn_;
  uint32_t stretch_ = 0;
  std::vector<Product> products_;
  std::vector<Addition> additions_;
  std::unordered_map<const Instruction*, const Addition*> fused_;
  /// By register.
  std::vector<std::optional<Term>> held_;
  std::vector<uint32_t> writes_;
  std::vector<bool> isConstant_;
  /// The registers whose term cannot be followed past a branch or a join.
  std::vector<ir::RegisterId> unsettledHolders_;
};

Preserved fuse(Unit& unit, bool keepsProducts) {
  const auto multiplies = [](const ir::BasicBlock& block) {
    return std::ranges::any_of(block.instructions, isMultiplication);
  };
  if (ir::isDebugBuild(unit.module) || std::ranges::none_of(unit.function.blocks, multiplies)) {
    return Preserved::Everything;
  }
  return Fuser(unit, keepsProducts).run();
}

}  // namespace

Preserved fuseMultiplyAdd(Unit& unit) { return fuse(unit, false); }

Preserved fuseKeepingProducts(Unit& unit) { return fuse(unit, true); }

}  // namespace ocelot::transforms
