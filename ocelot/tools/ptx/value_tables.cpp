#include <fmt/format.h>

#include <algorithm>

#include "ocelot/analysis/aliases.h"
#include "ocelot/analysis/def_use.h"
#include "ocelot/analysis/dominators.h"
#include "ocelot/analysis/register_pressure.h"
#include "ocelot/ir/print_declaration.h"
#include "ocelot/ir/printer.h"
#include "ocelot/tools/ptx/tables.h"

namespace ocelot::tools::ptx {
namespace {

using analysis::kNoValue;
using analysis::ValueId;
using analysis::Values;

/// Keeps the table of a kernel with thousands of accesses readable, and its size linear.
constexpr size_t kMostOverlapsShown = 16;

std::string registerName(const ir::Function& function, ir::RegisterId id) {
  return ir::identifier(function.registers[id].name);
}

/// In the order of the text.
std::vector<ir::BlockId> reachableBlocks(Subject& subject) {
  std::vector<ir::BlockId> blocks = subject.analyses.get<analysis::ControlFlow>().reversePostOrder;
  std::ranges::sort(blocks);
  return blocks;
}

/// Calls `visit` with each instruction of a block, its step, and what its operands read and write.
void forEachStep(Subject& subject, ir::BlockId block, const auto& visit) {
  const auto& values = subject.analyses.get<Values>();
  uint32_t next = values.firstStep[block];
  for (const ir::Instruction& instruction : subject.function.blocks[block].instructions) {
    const Values::Step& step = values.steps[next++];
    visit(instruction, step, values.accessesOf(step, instruction));
  }
}

/// Has a register for each value, named as "%r1#2", and no code of its own.
ir::Function withRegisterForEachValue(Subject& subject) {
  const auto& values = subject.analyses.get<Values>();
  const ir::Function& function = subject.function;
  ir::Function renamed{.variables = function.variables};
  for (const ir::BasicBlock& block : function.blocks) renamed.blocks.push_back({block.label});
  renamed.registers.resize(values.sources.size());

  std::vector<uint32_t> versions(function.registers.size());
  const auto name = [&](ValueId value, ir::RegisterId id) {
    renamed.registers[value].name =
        fmt::format("{}#{}", registerName(function, id), versions[id]++);
  };
  for (ir::RegisterId id = 0; id < versions.size(); ++id) name(id, id);
  for (const ir::BlockId block : reachableBlocks(subject)) {
    for (const uint32_t phi : values.phisIn[block])
      name(values.phis[phi].value, values.phis[phi].reg);
    forEachStep(subject, block, [&](const auto& instruction, const auto&, const auto accesses) {
      for (size_t i = 0; i < accesses.size(); ++i) {
        if (accesses[i].written != kNoValue) name(accesses[i].written, instruction.operands[i].id);
      }
    });
  }
  return renamed;
}

std::string printPhi(Subject& subject, const ir::Function& renamed, const Values::Phi& phi) {
  const auto& sources = subject.analyses.get<analysis::ControlFlow>().predecessors[phi.block];
  Names inputs;
  if (phi.block == 0)
    inputs.push_back(fmt::format("[{}, (entry)]", renamed.registers[phi.reg].name));
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!subject.analyses.get<analysis::Dominators>().dominates(0, sources[i])) continue;
    inputs.push_back(fmt::format("[{}, {}]", renamed.registers[phi.incoming[i]].name,
                                 renamed.blocks[sources[i]].label));
  }
  return fmt::format("phi {}, {};", renamed.registers[phi.value].name, fmt::join(inputs, ", "));
}

std::string_view kindOf(const analysis::MemoryAccess& access) {
  if (!access.writes) return "read";
  return access.reads ? "update" : "write";
}

}  // namespace

Table livenessTable(Subject& subject) {
  const auto& liveness = subject.analyses.get<analysis::Liveness>();
  const auto namesIn = [&](const hydrazine::BitSet& set) {
    Names names;
    hydrazine::forEachMember(
        set, [&](ir::RegisterId id) { names.push_back(registerName(subject.function, id)); });
    return names;
  };
  Table table{{"block", "line", "live_in", "live_out"}};
  for (const ir::BlockId id : reachableBlocks(subject)) {
    table.rows.push_back({subject.nameOf(id), subject.lineOf(id), namesIn(liveness.liveIn[id]),
                          namesIn(liveness.liveOut[id])});
  }
  return table;
}

Table pressureTable(Subject& subject) {
  const auto& pressure = subject.analyses.get<analysis::RegisterPressure>();
  Table table{{"block", "line", "registers", "predicates"}};
  table.summary = {{"most_registers", pressure.overall.words},
                   {"most_predicates", pressure.overall.predicates}};
  for (const ir::BlockId id : reachableBlocks(subject)) {
    const auto [words, predicates] = pressure.blocks[id];
    table.rows.push_back({subject.nameOf(id), subject.lineOf(id), words, predicates});
  }
  return table;
}

Table defUseTable(Subject& subject) {
  const auto& values = subject.analyses.get<Values>();
  const auto& chains = subject.analyses.get<analysis::DefUse>();
  const ir::Function& function = subject.function;
  const auto linesUsing = [&](ValueId value) {
    Numbers lines;
    for (const uint32_t use : chains.usesOf(value)) {
      const Values::Step& step = values.steps[use];
      lines.push_back(function.blocks[step.block].instructions[step.index].line);
    }
    std::ranges::sort(lines);
    return lines;
  };
  Table table{{"line", "register", "instruction", "used_at"}};
  for (ir::RegisterId id = 0; id < function.registers.size(); ++id) {
    if (const Numbers lines = linesUsing(id); !lines.empty()) {
      table.rows.push_back({Cell(), registerName(function, id), std::string("(entry)"), lines});
    }
  }
  for (const ir::BlockId block : reachableBlocks(subject)) {
    forEachStep(subject, block, [&](const auto& instruction, const auto&, const auto accesses) {
      for (size_t i = 0; i < accesses.size(); ++i) {
        if (accesses[i].written == kNoValue) continue;
        table.rows.push_back({instruction.line, registerName(function, instruction.operands[i].id),
                              subject.print(instruction), linesUsing(accesses[i].written)});
      }
    });
  }
  return table;
}

Table ssaTable(Subject& subject) {
  const auto& values = subject.analyses.get<Values>();
  const ir::Function renamed = withRegisterForEachValue(subject);
  Table table{{"block", "line", "instruction"}};
  for (const ir::BlockId block : reachableBlocks(subject)) {
    for (const uint32_t phi : values.phisIn[block]) {
      table.rows.push_back(
          {subject.nameOf(block), Cell(), printPhi(subject, renamed, values.phis[phi])});
    }
    forEachStep(
        subject, block, [&](const auto& instruction, const auto& step, const auto accesses) {
          ir::Instruction copy = instruction;
          if (copy.guard) copy.guard->predicate = step.guard;
          std::string kept;
          for (size_t i = 0; i < accesses.size(); ++i) {
            const auto [read, written] = accesses[i];
            if (copy.operands[i].isRegister())
              copy.operands[i].id = written != kNoValue ? written : read;
            if (read != kNoValue && written != kNoValue) kept += " " + renamed.registers[read].name;
          }
          table.rows.push_back(
              {subject.nameOf(block), instruction.line,
               ir::print(subject.module, renamed, copy) + (kept.empty() ? "" : " // else" + kept)});
        });
  }
  return table;
}

Table aliasTable(Subject& subject) {
  using analysis::Aliases;
  const ir::Function& function = subject.function;
  const std::vector<Aliases::Place>& places = subject.analyses.get<Aliases>().places;
  std::vector<const Aliases::Place*> all;
  std::vector<const Aliases::Place*> writers;
  for (const Aliases::Place& place : places) {
    all.push_back(&place);
    if (place.access.writes) writers.push_back(&place);
  }

  Table table{{"line", "access", "variable", "instruction", "may_conflict_with", "more"}};
  for (const Aliases::Place& place : places) {
    Numbers lines;
    for (const Aliases::Place* other : place.access.writes ? all : writers) {
      if (other == &place) continue;
      if (Aliases::compare(subject.module, place, *other) == Aliases::Overlap::Never) continue;
      lines.push_back(other->access.instruction(function).line);
      if (lines.size() > kMostOverlapsShown) break;
    }
    const bool more = lines.size() > kMostOverlapsShown;
    if (more) lines.pop_back();
    Cell variable;
    if (place.variable) {
      const bool isOwn = place.variable->kind == ir::Operand::Kind::Variable;
      variable = (isOwn ? function.variables : subject.module.variables)[place.variable->id].name;
    }
    const ir::Instruction& instruction = place.access.instruction(function);
    table.rows.push_back({instruction.line, std::string(kindOf(place.access)), variable,
                          subject.print(instruction), lines, more});
  }
  return table;
}

}  // namespace ocelot::tools::ptx
