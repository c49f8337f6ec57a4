#include "ocelot/runtime/capture/rewrites.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/transforms/emitter.h"

namespace ocelot::runtime::capture {
namespace {

using ir::Operand;
using ir::Type;

/// Calls `visit` with each instruction, and with an emitter of what is to come before it.
void rewrite(ir::Module& module,
             const std::function<void(ir::Instruction&, transforms::Emitter&)>& visit) {
  for (ir::Function& function : module.functions) {
    for (ir::BasicBlock& block : function.blocks) {
      for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
        transforms::Emitter emitter(function, block.instructions, instruction);
        visit(instruction, emitter);
        block.instructions.push_back(std::move(instruction));
      }
    }
  }
}

/// Replaces a symbol, with its displacement, by a register that holds this address.
void replaceByNumber(Operand& operand, int64_t address, transforms::Emitter& emitter) {
  address += std::exchange(operand.value, 0);
  operand.id = emitter.compute(Type::U64, "mov.u64", {Operand::immediate(address)}).id;
  operand.kind = Operand::Kind::Register;
}

}  // namespace

void addFunctionTable(ir::Module& module) {
  ir::Variable table{.name = std::string(kFunctionTable),
                     .linkage = ir::Linkage::Visible,
                     .type = ir::Type::U64,
                     .isArray = true,
                     .count = 0,
                     .alignment = sizeof(uint64_t)};
  for (const uint32_t function : analysis::CallGraph(module).addressTaken) {
    if (!module.functions[function].isDefined()) continue;
    table.relocations.push_back({.offset = table.count++ * sizeof(uint64_t),
                                 .target = {.kind = ir::Operand::Kind::Function, .id = function}});
  }
  if (table.count != 0 &&
      std::ranges::count(module.variables, table.name, &ir::Variable::name) == 0) {
    module.variables.push_back(std::move(table));
  }
}

void pinFunctions(ir::Module& module, std::span<const uint64_t> addresses) {
  const auto table = std::ranges::find(module.variables, kFunctionTable, &ir::Variable::name);
  if (table == module.variables.end()) return;
  std::map<uint32_t, int64_t> pinned;
  for (const ir::Relocation& entry : table->relocations) {
    const uint64_t index = entry.offset / sizeof(uint64_t);
    if (entry.target.kind == Operand::Kind::Function && index < addresses.size()) {
      pinned[entry.target.id] = static_cast<int64_t>(addresses[index]);
    }
  }
  rewrite(module, [&](ir::Instruction& instruction, transforms::Emitter& emitter) {
    const bool isCall = instruction.opcode() == ir::Opcode::Call;
    for (Operand& operand : instruction.operands) {
      const bool isCallee = isCall && operand.position == analysis::kCallee;
      if (!isCallee && operand.kind == Operand::Kind::Function && pinned.contains(operand.id)) {
        replaceByNumber(operand, pinned[operand.id], emitter);
      } else if (isCallee && operand.isRegister()) {
        const Operand pointer = Operand::reg(operand.id);
        for (const auto& [id, address] : pinned) {
          if (module.functions[id].parameters.size() !=
              instruction.at(analysis::kCallArguments).size()) {
            continue;
          }
          const Operand matches =
              emitter.compute(Type::Pred, "setp.eq.u64", {pointer, Operand::immediate(address)});
          const Operand own =
              emitter.compute(Type::U64, "mov.u64", {{.kind = Operand::Kind::Function, .id = id}});
          operand.id =
              emitter.compute(Type::U64, "selp.u64", {own, Operand::reg(operand.id), matches}).id;
        }
      }
    }
  });
}

void pinVariables(ir::Module& module, const std::map<std::string, uint64_t>& addresses) {
  rewrite(module, [&](ir::Instruction& instruction, transforms::Emitter& emitter) {
    for (Operand& operand : instruction.operands) {
      if (operand.kind != Operand::Kind::Global) continue;
      const ir::Variable& variable = module.variables[operand.id];
      const auto found = addresses.find(variable.name);
      if (variable.space == ir::Space::Global && found != addresses.end()) {
        replaceByNumber(operand, static_cast<int64_t>(found->second), emitter);
      }
    }
  });
}

}  // namespace ocelot::runtime::capture
