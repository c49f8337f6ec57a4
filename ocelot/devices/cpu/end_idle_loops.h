#pragma once

#include <llvm/IR/PassManager.h>

namespace ocelot::cpu {

/// Under `if (threadIdx.x < n)`, once one group has nothing to do, no later one has. This pass
/// leaves such a loop at its first idle turn. The last steps of a reduction then visit one group.
struct EndIdleLoops : llvm::PassInfoMixin<EndIdleLoops> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace ocelot::cpu
