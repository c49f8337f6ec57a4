// The rules are those of ptxas 13.0 for sm_90;
// tests/hardware/programs/kernels/fused_multiply_add.cu pins them.
//  - Nothing is fused in a module built for debugging.
//  - A product is fused only if all its uses, directly or through copies and negations, are
//    additions of its own type and `.ftz` mode in its own stretch of straight code.
//  - Products with a single use go first. Then each addition in turn takes the operand with fewer
//    uses, or the left one. A product that has become the addend of an `fma` is fused no further.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ocelot/analysis/liveness.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;

bool isContractible(const Instruction& instruction) {
  return ir::isFloat(instruction.type()) &&
         std::ranges::none_of(std::array{"rn", "rz", "rm", "rp"},
                              [&](const char* mode) { return instruction.has(mode); });
}

bool isMultiplication(const Instruction& instruction) {
  return instruction.opcode() == Opcode::Mul && !instruction.guard &&
         instruction.operands[0].isRegister() && isContractible(instruction) &&
         !instruction.has("sat");
}

bool isAddition(const Instruction& instruction) {
  return (instruction.opcode() == Opcode::Add || instruction.opcode() == Opcode::Sub) &&
         isContractible(instruction);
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

/// Fuses within blocks that always run one after another.
class Fuser {
 public:
  Fuser(ir::Function& function, const std::vector<ir::BlockId>& chain)
      : function_(function), chain_(chain) {}

  bool run(const hydrazine::BitSet& liveOut) {
    for (const ir::BlockId block : chain_) {
      for (const Instruction& instruction : function_.blocks[block].instructions)
        visit(instruction);
    }
    for (const auto& [id, term] : held_) {
      if (liveOut[id]) products_[term.product].isRounded = true;
    }
    for (Addition& addition : additions_) choose(addition, true);
    for (Addition& addition : additions_) choose(addition, false);
    if (fused_.empty()) return false;
    rewrite();
    return true;
  }

 private:
  std::optional<Term> termIn(const Operand& operand) const {
    const auto found = operand.isRegister() ? held_.find(operand.id) : held_.end();
    return found == held_.end() ? std::nullopt : std::optional(found->second);
  }

  uint32_t writesTo(const Operand& operand) {
    return operand.isRegister() ? writes_[operand.id] : 0;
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
      held_.erase(operand.id);
      if (result) held_[operand.id] = *result;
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
      if (usesOneTwice || product.stretch != stretch_ ||
          instruction.type() != product.multiplication->type() ||
          instruction.has("ftz") != product.multiplication->has("ftz")) {
        product.isRounded = true;
      }
      for (unsigned i = 0; i < 2; ++i) {
        product.factorIsLost[i] = writesTo(product.factors[i]) != product.factorWrites[i];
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
      if (product.fusedUses != product.uses) continue;
      unneeded.insert(product.multiplication);
      unneeded.insert(product.carriers.begin(), product.carriers.end());
    }
    for (const ir::BlockId block : chain_) {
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

  ir::Function& function_;
  const std::vector<ir::BlockId>& chain_;
  uint32_t stretch_ = 0;
  std::vector<Product> products_;
  std::vector<Addition> additions_;
  /// By register.
  std::unordered_map<ir::RegisterId, Term> held_;
  std::unordered_map<ir::RegisterId, uint32_t> writes_;
  std::unordered_map<const Instruction*, const Addition*> fused_;
};

/// The reachable blocks, in runs that control enters only at the first and leaves only at the last.
std::vector<std::vector<ir::BlockId>> straightChains(const analysis::ControlFlow& flow) {
  const auto continuesChain = [&](ir::BlockId block) {
    const std::vector<ir::BlockId>& before = flow.predecessors[block];
    return block != 0 && before.size() == 1 && flow.successors[before[0]].size() == 1 &&
           !flow.canLeave[before[0]];
  };
  std::vector<std::vector<ir::BlockId>> chains;
  for (const ir::BlockId block : flow.reversePostOrder) {
    // An only successor comes straight after its only predecessor in this order.
    if (!continuesChain(block)) chains.emplace_back();
    chains.back().push_back(block);
  }
  return chains;
}

}  // namespace

Preserved fuseMultiplyAdd(Unit& unit) {
  if (std::ranges::count(unit.module.targets, "debug") != 0) return Preserved::Everything;
  const auto multiplies = [&](ir::BlockId block) {
    return std::ranges::any_of(unit.function.blocks[block].instructions, isMultiplication);
  };
  bool changed = false;
  for (const auto& chain : straightChains(unit.analyses.get<analysis::ControlFlow>())) {
    if (std::ranges::none_of(chain, multiplies)) continue;
    const auto& liveness = unit.analyses.get<analysis::Liveness>();
    changed = Fuser(unit.function, chain).run(liveness.liveOut[chain.back()]) || changed;
  }
  return changed ? Preserved::ControlFlow : Preserved::Everything;
}

}  // namespace ocelot::transforms
