#include "ocelot/runtime/capture/kernel_facts.h"

#include <algorithm>

#include "hydrazine/text.h"
#include "ocelot/analysis/call_graph.h"
#include "ocelot/analysis/polling.h"
#include "ocelot/ir/walk.h"

namespace ocelot::runtime::capture {
namespace {

bool readsSpecial(const ir::Instruction& instruction, bool (*isOne)(ir::Special)) {
  return std::ranges::any_of(instruction.operands, [&](const ir::Operand& operand) {
    return operand.kind == ir::Operand::Kind::Special && isOne(operand.special());
  });
}

bool isPlacement(ir::Special special) {
  using enum ir::Special;
  return special == SmId || special == NSmId || special == WarpId || special == GridId;
}

struct Freedom {
  std::string_view clause;
  bool (*isIn)(const ir::Instruction&);
};

constexpr Freedom kFreedoms[] = {
    {"reads a clock", [](const ir::Instruction& i) { return readsSpecial(i, ir::isClock); }},
    {"asks where it runs", [](const ir::Instruction& i) { return readsSpecial(i, isPlacement); }},
    {"uses atomics, whose order is free",
     [](const ir::Instruction& i) {
       return i.opcode() == ir::Opcode::Atom ||
              (i.opcode() == ir::Opcode::Red && ir::isFloat(i.type()));
     }},
    {"uses approximate instructions, whose last bits differ on a GPU",
     [](const ir::Instruction& i) { return i.has("approx") || i.has("full"); }},
};

bool isHeapFunction(const ir::Function& function) {
  const std::string name = hydrazine::lowerCase(function.name);
  return !function.isDefined() && (name.ends_with("malloc") || name.ends_with("free"));
}

bool hasPollingLoop(const ir::Function& function) {
  if (!function.isDefined()) return false;
  const analysis::Polling polling(function, analysis::ControlFlow(function));
  return std::ranges::count(polling.isPollingHeader, true) != 0;
}

}  // namespace

std::vector<const ir::Function*> codeOf(const ir::Module& module, std::string_view kernel) {
  const auto root = std::ranges::find(module.functions, kernel, &ir::Function::name);
  if (root == module.functions.end()) return {};
  std::vector<const ir::Function*> found;
  std::vector<bool> seen(module.functions.size());
  const auto add = [&](uint32_t id) {
    if (!seen[id]) found.push_back(&module.functions[id]);
    seen[id] = true;
  };
  add(root - module.functions.begin());
  bool callsIndirectly = false;
  for (size_t next = 0; next < found.size(); ++next) {
    ir::forEachOperand(*found[next], [&](const ir::Operand& operand) {
      if (operand.kind == ir::Operand::Kind::Function) add(operand.id);
    });
    if (!callsIndirectly && !found[next]->prototypes.empty()) {
      callsIndirectly = true;
      for (const uint32_t id : analysis::CallGraph(module).addressTaken) add(id);
    }
  }
  return found;
}

KernelFacts::KernelFacts(const ir::Module& module, std::string_view kernel) {
  const std::vector<const ir::Function*> code = codeOf(module, kernel);
  for (const ir::Function* function : code) {
    mayWait = mayWait || hasPollingLoop(*function);
    usesHeap |= isHeapFunction(*function);
  }
  for (const Freedom& freedom : kFreedoms) {
    const auto hasIt = [&](const ir::Function* function) {
      return std::ranges::any_of(function->blocks, [&](const ir::BasicBlock& block) {
        return std::ranges::any_of(block.instructions, freedom.isIn);
      });
    };
    if (std::ranges::any_of(code, hasIt)) freedoms.push_back(freedom.clause);
  }
  if (usesHeap) freedoms.emplace_back("calls malloc or free, which may choose any address");
}

}  // namespace ocelot::runtime::capture
