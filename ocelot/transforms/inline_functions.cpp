#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/transforms/emitter.h"
#include "ocelot/transforms/module_pass.h"
#include "ocelot/transforms/passes.h"
#include "ocelot/transforms/scalar_passes.h"

namespace ocelot::transforms {
namespace {

using Kind = ir::Operand::Kind;

/// Inlining adds at most this many instructions to one function, or its own size if that is more.
constexpr size_t kLargestGrowth = 50'000;

std::vector<const ir::Instruction*> callsIn(const ir::Function& function) {
  std::vector<const ir::Instruction*> calls;
  for (const ir::BasicBlock& block : function.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.opcode() == ir::Opcode::Call) calls.push_back(&instruction);
    }
  }
  return calls;
}

void markVariables(const std::vector<ir::Operand>& operands, std::vector<bool>& marks) {
  for (const ir::Operand& operand : operands) {
    if (operand.kind == Kind::Variable) marks[operand.id] = true;
  }
}

/// An inlined body reads its arguments and writes its results, which PTX forbids in the variables
/// of a real call. So a callee is dropped if it shares one with a call that stays.
void dropSharers(const ir::Function& function, std::set<uint32_t>& callees) {
  const std::vector<const ir::Instruction*> calls = callsIn(function);
  std::vector<bool> stays(function.variables.size());
  const auto isStaying = [&](const ir::Operand& operand) {
    return operand.kind == Kind::Variable && stays[operand.id];
  };
  for (size_t before = 0; before != callees.size();) {
    before = callees.size();
    for (const ir::Instruction* call : calls) {
      const std::optional<uint32_t> callee = analysis::directCallee(*call);
      if (!callee || !callees.contains(*callee)) markVariables(call->operands, stays);
    }
    for (const ir::Instruction* call : calls) {
      const std::optional<uint32_t> callee = analysis::directCallee(*call);
      if (callee && std::ranges::any_of(call->operands, isStaying)) callees.erase(*callee);
    }
  }
}

/// `.param` space is only for passing values, so what no call passes any more becomes `.local`.
Preserved localiseParameters(Unit& unit) {
  ir::Function& function = unit.function;
  std::vector<bool> stays(function.variables.size());
  markVariables(function.parameters, stays);
  markVariables(function.results, stays);
  for (const ir::Instruction* call : callsIn(function)) markVariables(call->operands, stays);

  for (ir::BasicBlock& block : function.blocks) {
    for (ir::Instruction& instruction : block.instructions) {
      const ir::Operand* address = addressOperand(instruction);
      if (address != nullptr && address->kind == Kind::Variable && !stays[address->id] &&
          instruction.mnemonic->space() == ir::Space::Param) {
        instruction.mnemonic = &onLocalMemory(*instruction.mnemonic);
      }
    }
  }
  for (size_t id = 0; id < stays.size(); ++id) {
    if (!stays[id]) function.variables[id].space = ir::Space::Local;
  }
  return Preserved::ControlFlow;
}

class ModuleInliner {
 public:
  ModuleInliner(ir::Module& module, size_t largestCallee, bool isLinked)
      : module_(module),
        largestCallee_(largestCallee),
        isLinked_(isLinked),
        calls_(module),
        sizes_(module.functions.size()),
        bodies_(module.functions.size()) {}

  void run() {
    // From one more node that calls every function, so that callees come first.
    analysis::Graph graph = calls_.callees;
    const uint32_t root = graph.size();
    std::vector<uint32_t>& all = graph.emplace_back(root);
    std::iota(all.begin(), all.end(), 0);
    for (const uint32_t index : analysis::DepthFirst(graph, root).postOrder) {
      if (index == root || !isUnderstood(module_.functions[index])) continue;
      ir::Function& function = module_.functions[index];
      inlineInto(function);
      const size_t size = instructionCount(function);
      if (size <= largestCallee_ && !function.isKernel && !calls_.isRecursive[index] &&
          canInline(function) && (isLinked_ || function.linkage != ir::Linkage::Weak)) {
        sizes_[index] = size;
      }
    }
  }

 private:
  const ir::Function* bodyOf(uint32_t index) {
    if (!bodies_[index]) {
      bodies_[index] = std::make_unique<ir::Function>(module_.functions[index]);
      transforms::run(lowerSignature, module_, *bodies_[index]);
    }
    return bodies_[index].get();
  }

  /// The functions whose calls are all to be inlined, those that add the least first.
  std::set<uint32_t> chooseCallees(const ir::Function& function) const {
    std::map<uint32_t, size_t> growths;
    for (const ir::Instruction* call : callsIn(function)) {
      const std::optional<uint32_t> callee = analysis::directCallee(*call);
      if (callee && sizes_[*callee]) growths[*callee] += *sizes_[*callee];
    }
    std::vector<std::pair<size_t, uint32_t>> candidates;
    candidates.reserve(growths.size());
    for (const auto& [callee, growth] : growths) candidates.emplace_back(growth, callee);
    std::ranges::sort(candidates);

    std::set<uint32_t> chosen;
    size_t room = std::max(kLargestGrowth, instructionCount(function));
    for (const auto& [growth, callee] : candidates) {
      if (growth > room) break;
      room -= growth;
      chosen.insert(callee);
    }
    dropSharers(function, chosen);
    return chosen;
  }

  void inlineInto(ir::Function& function) {
    const std::set<uint32_t> chosen = chooseCallees(function);
    if (chosen.empty()) return;
    const auto isChosen = [&](uint32_t index) { return chosen.contains(index); };
    const auto source = [&](uint32_t index) { return isChosen(index) ? bodyOf(index) : nullptr; };
    transforms::run(
        pipeline({lowerCallsTo(isChosen), inlineCalls(source, std::numeric_limits<size_t>::max()),
                  simplifyControlFlow, promoteParameters, localiseParameters,
                  removeUnusedDeclarations}),
        module_, function);
  }

  ir::Module& module_;
  size_t largestCallee_;
  bool isLinked_;
  analysis::CallGraph calls_;
  /// By function: its size if it may be inlined, and its body in the form for that.
  std::vector<std::optional<size_t>> sizes_;
  std::vector<std::unique_ptr<ir::Function>> bodies_;
};

}  // namespace

ModulePass inlineFunctions(size_t largestCallee, bool isLinked) {
  return [=](ir::Module& module) { ModuleInliner(module, largestCallee, isLinked).run(); };
}

}  // namespace ocelot::transforms
