#include "ocelot/transforms/preparer.h"

#include "ocelot/transforms/passes.h"

namespace ocelot::transforms {
namespace {

/// Each round can expose one more level of pointers that were stored in variables.
constexpr unsigned kCleanUpRounds = 6;

}  // namespace

Preparer::Preparer(const ir::Module& module, bool fuses)
    : module_(module),
      fuses_(fuses),
      calls_(module),
      faithful_(module.functions.size()),
      simplified_(module.functions.size()),
      optimised_(module.functions.size()) {}

std::unique_ptr<ir::Function> Preparer::lowered(uint32_t index, bool keepsProducts) const {
  auto function = std::make_unique<ir::Function>(module_.functions[index]);
  run(normalise, module_, *function);
  if (fuses_) run(keepsProducts ? fuseKeepingProducts : fuseMultiplyAdd, module_, *function);
  run(pipeline({lowerCalls, repeated(separateLoops, kSharedHeaderDepth)}), module_, *function);
  return function;
}

const ir::Function& Preparer::faithful(uint32_t index) {
  const std::scoped_lock lock(mutex_);
  if (!faithful_[index]) {
    auto function = lowered(index, true);
    run(orderBlocks, module_, *function);
    faithful_[index] = std::move(function);
  }
  return *faithful_[index];
}

std::unique_ptr<ir::Function> Preparer::simplify(uint32_t index) const {
  const auto bodyOf = [this](uint32_t callee) {
    return calls_.isRecursive[callee] ? nullptr : simplified_[callee].get();
  };
  const Pass cleanUp = pipeline({promoteVariables, propagateCopies, eliminateDeadCode});
  auto function = lowered(index, false);
  run(pipeline({inlineCalls(bodyOf), simplifyControlFlow, repeated(cleanUp, kCleanUpRounds),
                removeUnusedDeclarations}),
      module_, *function);
  return function;
}

const ir::Function& Preparer::optimised(uint32_t index) {
  const std::scoped_lock lock(mutex_);
  if (optimised_[index]) return *optimised_[index];

  for (const uint32_t callee : calls_.calledFrom(index)) {
    if (callee != index && !calls_.isRecursive[callee] && !simplified_[callee]) {
      simplified_[callee] = simplify(callee);
    }
  }
  auto function = simplify(index);
  run(pipeline({lowerAsyncCopies, inferAddressSpaces, guardsToBranches, simplifyControlFlow,
                orderBlocks, paceWarps}),
      module_, *function);
  optimised_[index] = std::move(function);
  return *optimised_[index];
}

}  // namespace ocelot::transforms
