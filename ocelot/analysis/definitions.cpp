#include "ocelot/analysis/definitions.h"

namespace ocelot::analysis {

Definitions::Definitions(const ir::Function& function) : only(function.registers.size()) {
  std::vector<bool> written(only.size());
  for (const ir::Operand& parameter : function.parameters) {
    if (parameter.isRegister()) written[parameter.id] = true;
  }
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    const std::vector<ir::Instruction>& instructions = function.blocks[block].instructions;
    for (uint32_t index = 0; index < instructions.size(); ++index) {
      for (const ir::Operand& operand : instructions[index].operands) {
        if (!operand.isRegister() || !operand.written) continue;
        only[operand.id] = written[operand.id] ? Site{} : Site{&instructions[index], block, index};
        written[operand.id] = true;
      }
    }
  }
}

}  // namespace ocelot::analysis
