#include "ocelot/checkers/model/code.h"

#include <fmt/core.h>

#include <filesystem>

namespace ocelot::checkers {
namespace {

/// Recursion through several functions makes ever more chains of calls. Past this many sites they
/// are no longer told apart, which leaves the other numbers for the instructions themselves.
constexpr size_t kSitesWithCallers = size_t{1} << (kSiteBits - 1);

std::vector<Step> decodeSteps(const ir::Function& code) {
  std::vector<Step> steps;
  for (const ir::BasicBlock& block : code.blocks) {
    for (const ir::Instruction& instruction : block.instructions)
      steps.emplace_back(instruction, code.isKernel);
  }
  return steps;
}

/// nvcc puts static functions into a namespace of its own making, and finds headers by way of `..`.
trace::SourcePosition tidied(trace::SourcePosition source) {
  if (const size_t start = source.function.find("_INTERNAL_"); start != source.function.npos) {
    const size_t end = source.function.find("::", start);
    if (end != source.function.npos) source.function.erase(start, end + 2 - start);
  }
  source.file = std::filesystem::path(source.file).lexically_normal();
  return source;
}

}  // namespace

Function::Function(const ir::Module& module, const ir::Function& code,
                   const trace::FunctionSymbols& symbols)
    : module(module),
      code(code),
      symbols(symbols),
      steps(decodeSteps(code)),
      pointers(code, steps, symbols),
      init(code, steps),
      writes(steps, pointers, symbols.symbols.size()) {}

std::shared_ptr<Function> Code::functionOf(const ir::Module& module,
                                           const trace::InstructionEvent& event) {
  std::shared_ptr<Function>& function = functions_[event.function];
  if (!function) function = std::make_shared<Function>(module, *event.function, *event.symbols);
  return function;
}

SiteId Code::callerOf(const trace::InstructionEvent& event) {
  SiteId site = 0;
  for (size_t depth = 0; depth < event.callers.size(); ++depth) {
    const trace::CallSite& call = event.callers[depth];
    const ir::Function* callee =
        depth + 1 < event.callers.size() ? event.callers[depth + 1].function : event.function;
    const auto caller = functions_.find(call.function);
    if (callee == call.function || caller == functions_.end()) continue;
    auto& known = caller->second->callSites;
    const std::pair key(site, call.instruction);
    if (!known.contains(key)) {
      if (sites_.size() >= kSitesWithCallers) return 0;
      known[key] = addSite(*caller->second, Step(*call.instruction, false), site);
    }
    site = known[key];
  }
  return site;
}

SiteId Code::addSite(const Function& function, const Step& step, SiteId caller) {
  if (sites_.size() >> kSiteBits != 0) return 0;
  const ir::Instruction& instruction = *step.instruction;
  sites_.push_back({&function.module, &*names_.insert(function.code.name).first,
                    instruction.mnemonic, instruction.location, instruction.line, caller,
                    step.strength, step.scope});
  return sites_.size() - 1;
}

void Code::unload(const std::shared_ptr<const ir::Module>& module) {
  std::erase_if(functions_, [&](const auto& entry) {
    if (&entry.second->module != module.get()) return false;
    keptModules_.insert(module);
    return true;
  });
}

std::vector<StackFrame> Code::frames(SiteId id) const {
  std::vector<StackFrame> frames;
  if (id == 0) frames.emplace_back();
  for (; id != 0; id = sites_[id].caller) {
    const Site& site = sites_[id];
    const size_t innermost = frames.size();
    for (auto& source : trace::sourcePositions(*site.module, *site.function, site.location)) {
      frames.push_back({tidied(std::move(source))});
    }
    frames[innermost].code = fmt::format("PTX line {}", site.line);
  }
  return frames;
}

bool Code::areAlike(SiteId a, SiteId b) const {
  if (a == b) return true;
  const Site& one = sites_[a];
  const Site& other = sites_[b];
  return one.location != 0 && one.location == other.location &&
         one.module->locations[one.location - 1].line != 0 && areAlike(one.caller, other.caller);
}

}  // namespace ocelot::checkers
