#include "ocelot/trace/kernel_code.h"

#include <algorithm>
#include <utility>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/ir/printer.h"
#include "ocelot/ir/walk.h"
#include "ocelot/trace/source.h"

namespace ocelot::trace {
namespace {

/// nvcc names its own headers by their path from its program, wherever it is installed.
bool isSystemHeader(std::string_view path) {
  return path.find("/bin/../") != path.npos || path.starts_with("/usr/include/") ||
         path.starts_with("/usr/local/cuda") || path.starts_with("/usr/lib/");
}

/// The innermost position that is in the user's own files, or else the innermost of all.
const ir::Location* shownLocation(const ir::Module& module, uint32_t id) {
  const ir::Location* innermost = nullptr;
  for (size_t depth = 0; id != 0 && depth < module.locations.size(); ++depth) {
    const ir::Location& location = module.locations[id - 1];
    const std::string& file = module.files[location.file];
    if (location.line != 0 && !file.empty()) {
      if (!isSystemHeader(file)) return &location;
      if (innermost == nullptr) innermost = &location;
    }
    id = location.inlinedAt;
  }
  return innermost;
}

std::vector<const ir::Function*> calleesOf(const ir::Module& module, const ir::Function& kernel) {
  std::vector<const ir::Function*> callees;
  const auto root = static_cast<uint32_t>(&kernel - module.functions.data());
  for (const uint32_t index : analysis::CallGraph(module).reachableFrom(root)) {
    const ir::Function& function = module.functions[index];
    if (index != root && function.isDefined()) callees.push_back(&function);
  }
  std::ranges::sort(callees, {}, &ir::Function::name);
  return callees;
}

void addInstruction(KernelCode& code, const ir::Function& function, const ir::Instruction& added) {
  KernelCode::Instruction& instruction = code.instructions.emplace_back();
  instruction.ir = &added;
  instruction.text = ir::print(*code.module, function, added);
  instruction.block = code.blocks.size() - 1;
  if (const ir::Location* location = shownLocation(*code.module, added.location)) {
    instruction.file = code.module->files[location->file];
    instruction.line = location->line;
  }
  code.blocks.back().end = code.instructions.size();
}

/// Returns, for each block of the IR, the one that it lies in or leads to. The IR also begins a
/// block at labels that only debugging information uses.
std::vector<uint32_t> addBlocks(KernelCode& code, const ir::Function& function) {
  std::vector<bool> isTarget(function.blocks.size());
  ir::forEachOperand(function, [&](const ir::Operand& operand) {
    if (operand.kind == ir::Operand::Kind::Label) isTarget[operand.id] = true;
  });
  std::vector<uint32_t> places;
  bool begins = true;
  std::string_view label;
  for (const ir::BasicBlock& block : function.blocks) {
    if (isTarget[places.size()]) {
      begins = true;
      label = block.label;
    }
    places.push_back(code.blocks.size() - (begins ? 0 : 1));
    for (const ir::Instruction& instruction : block.instructions) {
      if (begins) {
        code.blocks.push_back({.begin = static_cast<uint32_t>(code.instructions.size()),
                               .function = static_cast<uint32_t>(code.functions.size()),
                               .label = std::exchange(label, {})});
      }
      addInstruction(code, function, instruction);
      begins = instruction.does(ir::Terminates);
    }
  }
  return places;
}

void addFunction(KernelCode& code, const ir::Function& function) {
  const auto begin = static_cast<uint32_t>(code.instructions.size());
  const size_t firstBlock = code.blocks.size();
  const std::vector<uint32_t> places = addBlocks(code, function);
  for (size_t index = firstBlock; index < code.blocks.size(); ++index) {
    std::vector<uint32_t>& successors = code.blocks[index].successors;
    const auto leadTo = [&](size_t block) {
      if (block < code.blocks.size() && std::ranges::count(successors, block) == 0) {
        successors.push_back(block);
      }
    };
    const ir::Instruction& last = *code.instructions[code.blocks[index].end - 1].ir;
    for (const ir::Operand& operand : last.operands) {
      if (operand.kind == ir::Operand::Kind::Label) leadTo(places[operand.id]);
    }
    if (last.guard || !last.does(ir::Terminates)) leadTo(index + 1);
  }
  code.functions.push_back({&function, withoutSignature(demangle(function.name)), begin,
                            static_cast<uint32_t>(code.instructions.size())});
}

}  // namespace

KernelCode::KernelCode(std::shared_ptr<const ir::Module> owner, const ir::Function& kernel)
    : module(std::move(owner)) {
  addFunction(*this, kernel);
  for (const ir::Function* callee : calleesOf(*module, kernel)) addFunction(*this, *callee);
}

}  // namespace ocelot::trace
