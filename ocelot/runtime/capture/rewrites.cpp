#include "ocelot/runtime/capture/rewrites.h"

#include <algorithm>
#include <utility>

#include "ocelot/analysis/call_graph.h"
#include "ocelot/transforms/emitter.h"

namespace ocelot::runtime::capture {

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

void pinVariables(ir::Module& module, const std::map<std::string, uint64_t>& addresses) {
  const auto pin = [&](ir::Operand& operand, transforms::Emitter emitter) {
    if (operand.kind != ir::Operand::Kind::Global) return;
    const ir::Variable& variable = module.variables[operand.id];
    const auto found = addresses.find(variable.name);
    if (variable.space != ir::Space::Global || found == addresses.end()) return;
    const auto address = static_cast<int64_t>(found->second + std::exchange(operand.value, 0));
    operand.id = emitter.compute(ir::Type::U64, "mov.u64", {ir::Operand::immediate(address)}).id;
    operand.kind = ir::Operand::Kind::Register;
  };
  for (ir::Function& function : module.functions) {
    for (ir::BasicBlock& block : function.blocks) {
      for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
        for (ir::Operand& operand : instruction.operands) {
          pin(operand, {function, block.instructions, instruction});
        }
        block.instructions.push_back(std::move(instruction));
      }
    }
  }
}

}  // namespace ocelot::runtime::capture
