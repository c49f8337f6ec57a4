#include "ocelot/transforms/catalogue.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "hydrazine/error.h"
#include "hydrazine/numbers.h"
#include "hydrazine/text.h"
#include "ocelot/transforms/count_blocks.h"
#include "ocelot/transforms/flow_passes.h"
#include "ocelot/transforms/module_pass.h"
#include "ocelot/transforms/pass_plugin.h"
#include "ocelot/transforms/passes.h"
#include "ocelot/transforms/pin_arithmetic.h"
#include "ocelot/transforms/scalar_passes.h"

namespace ocelot::transforms {
namespace {

using hydrazine::Error;
using Argument = std::optional<unsigned>;

/// Constants are propagated before unrolling, to show the number of turns, and after, to use it.
constexpr std::string_view kDefaultPasses =
    "function-inlining=200,copy-propagation,constant-propagation,simplify-cfg,loop-unrolling,"
    "constant-propagation,simplify-cfg,predicate-to-select,global-value-numbering,"
    "copy-propagation,dead-code-elimination,sync-elimination,simplify-cfg";

/// The factory of a pass over functions that needs no argument or option.
template <Preserved (*kPass)(Unit&)>
ModulePass plain(Argument /*argument*/, const PassOptions& /*options*/) {
  return onEachFunction(kPass);
}

ModulePass sequenceOf(std::string_view list, const PassOptions& options);

ModulePass makeDefault(Argument /*argument*/, const PassOptions& options) {
  return sequenceOf(kDefaultPasses, options);
}

ModulePass makeInlining(Argument largest, const PassOptions& options) {
  return inlineFunctions(largest.value_or(std::numeric_limits<unsigned>::max()), options.isLinked);
}

ModulePass makeConstantPropagation(Argument /*argument*/, const PassOptions& options) {
  if (options.evaluate == nullptr) {
    throw Error("constant-propagation needs PassOptions::evaluate: use runtime::passesNamed");
  }
  return onEachFunction(propagateConstants(options.evaluate));
}

ModulePass makeUnrolling(Argument factor, const PassOptions& /*options*/) {
  if (factor == 0U) throw Error("the factor of loop-unrolling must be at least 1");
  return onEachFunction(factor ? unrollLoops(*factor) : unrollLoops());
}

ModulePass makeLinearScan(Argument registers, const PassOptions& /*options*/) {
  if (registers == 0U) throw Error("linear-scan needs at least 1 register");
  return onEachFunction(linearScan(registers));
}

const std::vector<CatalogueRow>& rows() {
  // Never destroyed: a program may load modules while it exits.
  static const auto& rows = *new std::vector<CatalogueRow>{
      {.name = "default",
       .summary = "a pipeline of the passes that make code smaller or faster",
       .make = makeDefault},
      {.name = "function-inlining",
       .aliases = {"FunctionInliningPass"},
       .classicKey = "functionInlining",
       .argument = "INSTRUCTIONS",
       .summary = "replaces direct calls with the callee's body, up to this size (default: any)",
       .make = makeInlining},
      {.name = "constant-propagation",
       .aliases = {"ConstantPropagationPass"},
       .summary = "folds constants, and drops the guards, branches and blocks that they decide",
       .make = makeConstantPropagation},
      {.name = "global-value-numbering",
       .aliases = {"GlobalValueNumberingPass"},
       .summary = "reuses a value that a dominating instruction has computed",
       .make = plain<numberValues>},
      {.name = "simplify-cfg",
       .aliases = {"SimplifyControlFlowGraphPass"},
       .classicKey = "simplifyCFG",
       .summary = "drops unreachable and empty blocks, and merges straight chains of blocks",
       .make = plain<simplifyControlFlow>},
      {.name = "copy-propagation",
       .aliases = {"move-elimination", "MoveEliminationPass"},
       .summary = "reads the source of a mov in place of its result",
       .make = plain<propagateCopiesStrictly>},
      {.name = "dead-code-elimination",
       .aliases = {"DeadCodeEliminationPass"},
       .summary = "removes instructions that have no effect and whose results nothing needs",
       .make = plain<eliminateDeadValues>},
      {.name = "loop-unrolling",
       .aliases = {"LoopUnrollingPass"},
       .argument = "FACTOR",
       .summary = "unrolls counted loops: short ones whole, others by this factor (default: 4)",
       .make = makeUnrolling},
      {.name = "structural-transform",
       .aliases = {"StructuralTransform"},
       .classicKey = "structuralTransform",
       .summary = "turns any flow into nested choices and loops, and copies no block",
       .make = plain<structureControlFlow>},
      {.name = "predicate-to-select",
       .aliases = {"reverse-if-conversion", "ConvertPredicationToSelectPass"},
       .classicKey = "predicateToSelect",
       .summary = "replaces the guards of pure instructions, and short branches, with selp",
       .make = plain<predicateToSelect>},
      {.name = "sync-elimination",
       .aliases = {"SyncEliminationPass"},
       .classicKey = "syncElimination",
       .summary = "removes the barriers that provably order nothing",
       .make = plain<eliminateBarriers>},
      {.name = "count-blocks",
       .aliases = {"basicBlockCount"},
       .summary = "counts, in global memory, the threads that enter each basic block",
       .make = [](Argument, const PassOptions&) { return ModulePass(countBlocks); }},
      {.name = "linear-scan",
       .aliases = {"linearscan", "LinearScanRegisterAllocationPass"},
       .classicKey = "linearScanAllocation",
       .argument = "REGISTERS",
       .summary = "allocates this many 32-bit registers (default: 32), and spills to local memory",
       .make = makeLinearScan},
  };
  return rows;
}

/// A pass of the original Ocelot that has no counterpart here.
struct LackingPass {
  std::string_view name;
  std::string_view className;
  std::string_view reason;
};

constexpr std::string_view kDevicesDoIt = "the devices schedule threads and barriers by themselves";
constexpr std::string_view kCompilersDoIt = "the JIT and ptxas do that by themselves";

constexpr LackingPass kLackingPasses[] = {
    {"remove-barriers", "RemoveBarrierPass", kDevicesDoIt},
    {"subkernel-formation", "SubkernelFormationPass", kDevicesDoIt},
    {"mimd-threading", "MIMDThreadSchedulingPass", kDevicesDoIt},
    {"lock-step", "EnforceLockStepExecutionPass", kDevicesDoIt},
    {"split-blocks", "SplitBasicBlockPass", "no device limits the size of a basic block"},
    {"simplify-calls", "SimplifyExternalCallsPass", "external functions are called as they are"},
    {"hoist-special-definitions", "HoistSpecialValueDefinitionsPass", kCompilersDoIt},
    {"hoist-parameters", "HoistParameterLoadsPass", kCompilersDoIt},
    {"shared-ptr-attribute", "SharedPtrAttribute", kCompilersDoIt},
};

const CatalogueRow& rowNamed(std::string_view name) {
  const std::string wanted = hydrazine::lowerCase(name);
  const auto matches = [&](std::string_view other) {
    return hydrazine::lowerCase(other) == wanted;
  };
  std::vector<std::string_view> names;
  for (const CatalogueRow& row : rows()) {
    if (matches(row.name) || std::ranges::any_of(row.aliases, matches)) return row;
    names.push_back(row.name);
  }
  for (const LackingPass& pass : kLackingPasses) {
    if (matches(pass.name) || matches(pass.className)) {
      throw Error(fmt::format("{} is a pass of the original Ocelot that this one lacks: {}", name,
                              pass.reason));
    }
  }
  throw Error(
      fmt::format("there is no pass '{}'; the passes are {}", name, fmt::join(names, ", ")));
}

unsigned parseArgument(const CatalogueRow& row, std::string_view text) {
  if (row.argument.empty()) throw Error(fmt::format("{} takes no argument", row.name));
  if (const auto number = hydrazine::wholeNumber<unsigned>(text)) return *number;
  throw Error(fmt::format("expected a whole number in {}={}", row.name, row.argument));
}

/// Null if the list names no pass.
ModulePass sequenceOf(std::string_view list, const PassOptions& options) {
  std::vector<ModulePass> passes;
  for (std::string_view item : hydrazine::split(list, ',')) {
    item = hydrazine::trim(item);
    if (item.empty() || hydrazine::lowerCase(item) == "none") continue;
    if (item.ends_with(".so")) {
      passes.push_back(loadPassPlugin(std::string(item)));
      continue;
    }
    const size_t equals = item.find('=');
    const CatalogueRow& row = rowNamed(hydrazine::trim(item.substr(0, equals)));
    Argument argument;
    if (equals != item.npos)
      argument = parseArgument(row, hydrazine::trim(item.substr(equals + 1)));
    passes.push_back(row.make(argument, options));
  }
  if (passes.empty()) return nullptr;
  return [passes = std::move(passes)](ir::Module& module) {
    for (const ModulePass& pass : passes) pass(module);
  };
}

}  // namespace

std::span<const CatalogueRow> catalogue() { return rows(); }

ModulePass passesNamed(std::string_view list, const PassOptions& options) {
  ModulePass passes = sequenceOf(list, options);
  if (!passes) return [](ir::Module&) {};
  return withPinnedArithmetic(std::move(passes), options.fuses);
}

}  // namespace ocelot::transforms
