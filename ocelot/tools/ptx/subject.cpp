#include "ocelot/tools/ptx/subject.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "ocelot/analysis/values.h"
#include "ocelot/ir/names.h"
#include "ocelot/ir/printer.h"
#include "ocelot/tools/ptx/selection.h"
#include "ocelot/transforms/passes.h"

namespace ocelot::tools::ptx {
namespace {

ir::Function inWarpOrder(const Labelled& written) {
  ir::Function function = written.function;
  transforms::run(transforms::orderBlocks, written.module, function);
  return function;
}

/// By value: one that stands for all those that must share a register with it.
std::vector<analysis::ValueId> websOf(const analysis::Values& values) {
  boost::disjoint_sets_with_storage<> webs(values.sources.size());
  for (const analysis::Values::Phi& phi : values.phis) {
    for (const analysis::ValueId each : phi.incoming) webs.union_set(each, phi.value);
  }
  for (const auto [read, written] : values.accesses) {
    if (read != analysis::kNoValue && written != analysis::kNoValue) webs.union_set(read, written);
  }
  std::vector<analysis::ValueId> leaders;
  for (size_t value = 0; value < values.sources.size(); ++value)
    leaders.push_back(webs.find_set(value));
  return leaders;
}

/// `Divergence` has one verdict for each register, so unrelated uses of one become registers of
/// their own first. They keep its name, since the copy is only for printing.
analysis::Divergence separateAndAnalyse(Labelled& view, const analysis::LaneLayout& lanes) {
  ir::Function& function = view.function;
  const auto& values = view.analyses.get<analysis::Values>();
  const std::vector<analysis::ValueId> webs = websOf(values);
  std::vector<ir::RegisterId> registerOf(webs.size(), analysis::kNoNode);
  for (ir::RegisterId id = 0; id < function.registers.size(); ++id) registerOf[webs[id]] = id;
  const auto rename = [&](ir::RegisterId& id, analysis::ValueId value) {
    const auto isIt = [&](const ir::Operand& result) {
      return result.isRegister() && result.id == id;
    };
    if (std::ranges::any_of(function.results, isIt)) return;
    if (registerOf[webs[value]] == analysis::kNoNode) {
      registerOf[webs[value]] = function.registers.size();
      function.registers.push_back(ir::Register(function.registers[id]));
    }
    id = registerOf[webs[value]];
  };
  for (const analysis::Values::Step& step : values.steps) {
    ir::Instruction& instruction = function.blocks[step.block].instructions[step.index];
    if (instruction.guard) rename(instruction.guard->predicate, step.guard);
    const auto accesses = values.accessesOf(step, instruction);
    for (size_t i = 0; i < accesses.size(); ++i) {
      ir::Operand& operand = instruction.operands[i];
      if (operand.isRegister())
        rename(operand.id, operand.written ? accesses[i].written : accesses[i].read);
    }
  }
  view.analyses.invalidate(analysis::Preserved::ControlFlow);
  return {function, view.analyses.get<analysis::ControlFlow>(),
          view.analyses.get<analysis::Liveness>(), lanes};
}

}  // namespace

Labelled::Labelled(const ir::Module& module, ir::Function original, std::string_view prefix)
    : module(module), function(std::move(original)) {
  for (size_t id = 0; id < function.blocks.size(); ++id) {
    std::string& label = function.blocks[id].label;
    if (label.empty()) label.append(prefix).append(std::to_string(id));
  }
  ir::makeNamesUnique(module, function);
}

Cell Labelled::nameOf(ir::BlockId block) const {
  return block == analysis::kNoBlock ? Cell() : function.blocks[block].label;
}

Names Labelled::namesOf(std::span<const ir::BlockId> blocks) const {
  Names names;
  for (const ir::BlockId block : blocks) names.push_back(function.blocks[block].label);
  return names;
}

Cell Labelled::lineOf(ir::BlockId block) const {
  const std::vector<ir::Instruction>& code = function.blocks[block].instructions;
  return code.empty() ? Cell() : code.front().line;
}

std::string Labelled::print(const ir::Instruction& instruction) const {
  return ir::print(module, function, instruction);
}

WarpView::WarpView(const Labelled& written, const analysis::LaneLayout& lanes)
    : Labelled(written.module, inWarpOrder(written), "added"),
      layout(lanes),
      divergence(separateAndAnalyse(*this, lanes)) {}

Subject::Subject(const ir::Module& owner, const analysis::CallGraph& callGraph, uint32_t id,
                 const Options& options)
    : Labelled(owner, owner.functions[id], "B"), calls(callGraph), index(id) {
  layout_.block = options.block ? options.block : function.tuning.requiredThreads;
  if (const auto& block = layout_.block) {
    layout_.byRow = (*block)[0] % layout_.lanes == 0 || ((*block)[1] == 1 && (*block)[2] == 1);
  }
}

const WarpView& Subject::warp() {
  if (!warp_) warp_ = std::make_unique<WarpView>(*this, layout_);
  return *warp_;
}

void forEachSubject(const Options& options,
                    const std::function<void(Subject& subject, const Source& source)>& visit) {
  for (const auto& [source, module] : loadInputs(options)) {
    const analysis::CallGraph calls(module);
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
      if (!module.functions[index].isDefined()) continue;
      Subject subject(module, calls, index, options);
      visit(subject, source);
    }
  }
}

bool isChoice(const ir::Instruction& instruction) {
  return instruction.does(ir::Terminates) &&
         (instruction.guard || instruction.opcode() == ir::Opcode::Brx);
}

}  // namespace ocelot::tools::ptx
