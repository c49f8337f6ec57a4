#include "ocelot/executive/loader/loaded_kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/loader/frame_layout.h"
#include "ocelot/trace/source.h"

namespace ocelot::executive {
namespace {

/// Programs cast dynamic shared memory to any type, whatever they declared it as.
constexpr uint32_t kDynamicSharedAlignment = 16;

template <typename Visit>
void forEachInstruction(const ir::Module& module, const std::vector<uint32_t>& functions,
                        Visit visit) {
  for (const uint32_t index : functions) {
    for (const ir::BasicBlock& block : module.functions[index].blocks) {
      for (const ir::Instruction& instruction : block.instructions) visit(instruction);
    }
  }
}

/// The module's variables that these functions name, in order of declaration.
std::vector<uint32_t> variablesNamedIn(const ir::Module& module,
                                       const std::vector<uint32_t>& functions) {
  std::vector<uint32_t> named;
  forEachInstruction(module, functions, [&](const ir::Instruction& instruction) {
    for (const ir::Operand& operand : instruction.operands) {
      if (operand.kind == ir::Operand::Kind::Global) named.push_back(operand.id);
    }
  });
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return named;
}

/// The largest sum of `bytes` along a path from `root` that closes no cycle.
uint32_t heaviestPath(const analysis::Graph& callees, uint32_t root,
                      const std::vector<uint32_t>& bytes) {
  std::vector<uint64_t> total(callees.size());
  for (const uint32_t function : analysis::DepthFirst(callees, root).postOrder) {
    uint64_t below = 0;
    for (const uint32_t callee : callees[function]) below = std::max(below, total[callee]);
    total[function] = bytes[function] + below;
  }
  return std::min<uint64_t>(total[root], std::numeric_limits<int32_t>::max());
}

uint32_t declaredLocalBytes(const ir::Function& function) {
  Packer packer;
  for (const ir::Variable& variable : function.variables) {
    if (variable.space == ir::Space::Local) packer.add(variable);
  }
  return packer.end();
}

Fault missingVariable(const ir::Variable& variable) {
  if (variable.linkage == ir::Linkage::Extern) {
    return {FaultKind::Unsupported, fmt::format("variable '{}' is declared but not defined",
                                                trace::demangle(variable.name))};
  }
  return {FaultKind::Unsupported,
          fmt::format("'.{} .{} {}' is not supported", nameOf(variable.space),
                      nameOf(variable.type), variable.name)};
}

}  // namespace

LoadedKernel::LoadedKernel(const ir::Module& module, uint32_t index,
                           const ModuleVariables& variables, transforms::Preparer& preparer,
                           uint64_t functionBase)
    : module_(module),
      index_(index),
      variables_(variables),
      preparer_(preparer),
      symbols_{.functionBase = functionBase},
      parameters_(layOutParameters(source())) {
  const analysis::CallGraph& calls = preparer.calls();
  const std::vector<uint32_t> reached = calls.reachableFrom(index);
  placeVariables(variablesNamedIn(module, reached));

  std::vector<uint32_t> declared(module.functions.size());
  for (const uint32_t function : reached) {
    usesStack_ = usesStack_ || calls.isRecursive[function] || calls.callsIndirectly[function];
    declared[function] = declaredLocalBytes(module.functions[function]);
  }
  forEachInstruction(module, reached, [&](const ir::Instruction& instruction) {
    const ir::Opcode opcode = instruction.opcode();
    usesStack_ = usesStack_ || opcode == ir::Opcode::Alloca || opcode == ir::Opcode::Stacksave ||
                 opcode == ir::Opcode::Stackrestore;
  });

  resources_.constantBytes = variables.constantBytes();
  resources_.localBytes = symbols_.moduleLocalBytes + heaviestPath(calls.callees, index, declared);
  if (!parameters_.empty()) {
    resources_.parameterBytes = parameters_.back().offset + parameters_.back().bytes;
  }
}

void LoadedKernel::placeVariables(const std::vector<uint32_t>& reached) {
  Packer shared(kReservedSharedBytes);
  Packer local;
  std::vector<uint32_t> dynamic;
  for (const uint32_t id : reached) {
    const ir::Variable& variable = module_.variables[id];
    if (variables_.missingFor(id) != nullptr) {
      reachesMissingVariable_ = true;
    } else if (variables_[id]) {
      symbols_.variables[id] = variables_[id]->address - windowOf(variable.space);
    } else if (variable.space == ir::Space::Local) {
      symbols_.variables[id] = local.add(variable).offset;
    } else if (variable.linkage == ir::Linkage::Extern || variable.count == 0) {
      dynamic.push_back(id);
    } else {
      symbols_.variables[id] = shared.add(variable).offset;
    }
  }
  symbols_.moduleLocalBytes = local.end();
  resources_.staticSharedBytes = shared.end() - kReservedSharedBytes;

  uint32_t alignment = dynamic.empty() ? 1 : kDynamicSharedAlignment;
  for (const uint32_t id : dynamic)
    alignment = std::max(alignment, module_.variables[id].alignment);
  dynamicSharedOffset_ = hydrazine::roundUp(shared.end(), alignment);
  for (const uint32_t id : dynamic) symbols_.variables[id] = dynamicSharedOffset_;
}

std::string LoadedKernel::displayName() const { return trace::demangle(source().name); }

const ir::Function& LoadedKernel::prepared(uint32_t index, Preparation preparation) const {
  try {
    return preparation == Preparation::Faithful ? preparer_.faithful(index)
                                                : preparer_.optimised(index);
  } catch (const hydrazine::Error& error) {
    throw Fault(FaultKind::Unsupported, error.what());
  }
}

uint32_t LoadedKernel::deepestChain(Preparation preparation) const {
  analysis::Graph callees(module_.functions.size());
  std::vector<uint32_t> bytes(callees.size());
  std::vector<bool> seen(callees.size());
  for (std::vector<uint32_t> pending = {index_}; !pending.empty();) {
    const uint32_t index = pending.back();
    pending.pop_back();
    if (seen[index] || !module_.functions[index].isDefined()) continue;
    seen[index] = true;
    const ir::Function& function = prepared(index, preparation);
    const FrameLayout frame(function, index == index_ ? symbols_.moduleLocalBytes : 0);
    const uint32_t padding =
        index == index_ ? 0 : std::max(frame.alignment, kFrameUnit) - kFrameUnit;
    bytes[index] = frame.bytes + padding;
    callees[index] = analysis::directCallees(function);
    pending.insert(pending.end(), callees[index].begin(), callees[index].end());
  }
  return heaviestPath(callees, index_, bytes);
}

uint32_t LoadedKernel::localBytes() const {
  const std::scoped_lock lock(mutex_);
  if (localBytes_) return *localBytes_;
  // Without calls, the passes can only take variables away.
  const analysis::CallGraph& calls = preparer_.calls();
  const bool isLeaf = calls.callees[index_].empty() && !calls.callsIndirectly[index_];
  localBytes_ =
      isLeaf ? FrameLayout(source(), symbols_.moduleLocalBytes).bytes
             : std::max(deepestChain(Preparation::Faithful), deepestChain(Preparation::Optimised));
  return *localBytes_;
}

void LoadedKernel::checkSymbols(uint32_t index) const {
  if (!reachesMissingVariable_) return;
  for (const uint32_t id : variablesNamedIn(module_, preparer_.calls().calledFrom(index))) {
    if (const ir::Variable* missing = variables_.missingFor(id)) throw missingVariable(*missing);
  }
}

const BoundFunction& LoadedKernel::entry(Preparation preparation) const {
  return function(index_, preparation);
}

const BoundFunction& LoadedKernel::function(uint32_t index, Preparation preparation) const {
  const std::scoped_lock lock(mutex_);
  const auto key = std::pair(index, preparation);
  if (const auto found = bound_.find(key); found != bound_.end()) return found->second;

  const ir::Function& declared = module_.functions[index];
  if (!declared.isDefined()) {
    throw Fault(FaultKind::InvalidFunction, fmt::format("function '{}' is declared but not defined",
                                                        trace::demangle(declared.name)));
  }
  if (std::ranges::count(declared.variables, 0, &ir::Variable::count) != 0) {
    throw Fault(
        FaultKind::Unsupported,
        fmt::format("function '{}' has a parameter of no fixed size, which is not supported",
                    trace::demangle(declared.name)));
  }
  checkSymbols(index);
  return bound_.emplace(key, bind(module_, prepared(index, preparation), symbols_)).first->second;
}

uint32_t LoadedKernel::functionAt(uint64_t address) const {
  const uint64_t offset = address - symbols_.functionBase;
  const uint64_t index = offset / kFunctionStride;
  // Only these have a place for their shared variables.
  if (offset % kFunctionStride != 0 ||
      !std::ranges::binary_search(preparer_.calls().addressTaken, index)) {
    throw Fault(
        FaultKind::InvalidFunction,
        fmt::format("call to address {:#x}, which is no device function of this module", address));
  }
  if (!module_.functions[index].isDefined()) {
    throw Fault(FaultKind::InvalidFunction,
                fmt::format("call through a pointer to '{}', which this module does not define",
                            trace::demangle(module_.functions[index].name)));
  }
  return index;
}

}  // namespace ocelot::executive
