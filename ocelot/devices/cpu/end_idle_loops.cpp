#include "ocelot/devices/cpu/end_idle_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace ocelot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::ICmpInst;
using llvm::Value;

/// A branch from a loop's header to its latch that may go to the exit instead.
struct Shortcut {
  BasicBlock* header;
  BasicBlock* latch;
  BasicBlock* exit;
  /// For the exit's phis.
  llvm::SmallVector<Value*> values;
};

bool doesNothing(const BasicBlock& block) {
  return llvm::none_of(block, [](const auto& each) { return each.mayHaveSideEffects(); });
}

/// Whether `counter predicate bound`, once true, is true in all later turns.
bool staysTrue(llvm::ScalarEvolution& evolution, const llvm::Loop& loop,
               ICmpInst::Predicate predicate, Value* counter, Value* bound) {
  constexpr unsigned kSmallBits = 15;
  if (!loop.isLoopInvariant(bound) || !counter->getType()->isIntegerTy() ||
      counter->getType()->getIntegerBitWidth() < 32) {
    return false;
  }
  const auto* sequence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(counter));
  const unsigned turns = evolution.getSmallConstantMaxTripCount(&loop);
  // With small numbers that are not negative, the counter rises and does not wrap.
  const auto isSmall = [&](const llvm::SCEV* term) {
    const auto* number = llvm::dyn_cast<llvm::SCEVConstant>(term);
    return number && number->getAPInt().isIntN(kSmallBits);
  };
  if (!sequence || sequence->getLoop() != &loop || !sequence->isAffine() || turns == 0 ||
      !llvm::isUIntN(kSmallBits, turns) || !llvm::all_of(sequence->operands(), isSmall)) {
    return false;
  }
  return ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate) ||
         (predicate == ICmpInst::ICMP_NE && sequence->getStart() == evolution.getSCEV(bound));
}

/// What a value in the latch is after any number of idle turns; null if it depends on the number.
Value* afterIdleTurns(const llvm::Loop& loop, Value* value) {
  const auto skipping = [&](Value* inLatch) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(inLatch);
    const bool merges = phi && phi->getParent() == loop.getLoopLatch();
    return merges ? phi->getIncomingValueForBlock(loop.getHeader()) : inLatch;
  };
  value = skipping(value);
  const auto* carried = llvm::dyn_cast<llvm::PHINode>(value);
  const bool isKept = carried && carried->getParent() == loop.getHeader() &&
                      skipping(carried->getIncomingValueForBlock(loop.getLoopLatch())) == carried;
  return isKept || loop.isLoopInvariant(value) ? value : nullptr;
}

BasicBlock* exitOfLatch(const llvm::Loop& loop) {
  const llvm::Instruction* branch = loop.getLoopLatch()->getTerminator();
  if (!llvm::isa<llvm::BranchInst>(branch) || branch->getNumSuccessors() != 2) return nullptr;
  BasicBlock* other = branch->getSuccessor(branch->getSuccessor(0) == loop.getHeader() ? 1 : 0);
  return loop.contains(other) ? nullptr : other;
}

std::optional<Shortcut> findShortcut(llvm::ScalarEvolution& evolution, const llvm::Loop& loop) {
  Shortcut shortcut{loop.getHeader(), loop.getLoopLatch(), exitOfLatch(loop)};
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(shortcut.header->getTerminator());
  if (!branch || !branch->isConditional() || !shortcut.exit || shortcut.latch == shortcut.header ||
      llvm::count(branch->successors(), shortcut.latch) != 1 ||
      llvm::is_contained(branch->successors(), shortcut.exit) || !doesNothing(*shortcut.header) ||
      !doesNothing(*shortcut.latch)) {
    return std::nullopt;
  }
  const auto* test = llvm::dyn_cast<ICmpInst>(branch->getCondition());
  if (!test) return std::nullopt;
  const ICmpInst::Predicate skips = branch->getSuccessor(0) == shortcut.latch
                                        ? test->getPredicate()
                                        : test->getInversePredicate();
  if (!staysTrue(evolution, loop, skips, test->getOperand(0), test->getOperand(1)) &&
      !staysTrue(evolution, loop, ICmpInst::getSwappedPredicate(skips), test->getOperand(1),
                 test->getOperand(0))) {
    return std::nullopt;
  }
  for (const llvm::PHINode& phi : shortcut.exit->phis()) {
    shortcut.values.push_back(afterIdleTurns(loop, phi.getIncomingValueForBlock(shortcut.latch)));
  }
  return llvm::is_contained(shortcut.values, nullptr) ? std::nullopt : std::optional(shortcut);
}

void take(const Shortcut& shortcut) {
  for (auto [phi, value] : llvm::zip(shortcut.exit->phis(), shortcut.values)) {
    phi.addIncoming(value, shortcut.header);
  }
  shortcut.latch->removePredecessor(shortcut.header, /*KeepOneInputPHIs=*/true);
  shortcut.header->getTerminator()->replaceSuccessorWith(shortcut.latch, shortcut.exit);
}

}  // namespace

llvm::PreservedAnalyses EndIdleLoops::run(llvm::Function& function,
                                          llvm::FunctionAnalysisManager& analyses) {
  auto& evolution = analyses.getResult<llvm::ScalarEvolutionAnalysis>(function);
  const auto& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  llvm::SmallVector<Shortcut> shortcuts;
  for (const llvm::Loop* loop :
       analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
    // Only in this form do all values leave a loop through the phis of its exits.
    if (!loop->getLoopLatch() || !loop->isLCSSAForm(dominators)) continue;
    if (auto shortcut = findShortcut(evolution, *loop)) shortcuts.push_back(std::move(*shortcut));
  }
  llvm::for_each(shortcuts, take);
  return shortcuts.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
}

}  // namespace ocelot::cpu
