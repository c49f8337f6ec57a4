#include "ocelot/analysis/affine_addresses.h"
#include "ocelot/tools/ptx/tables.h"

namespace ocelot::tools::ptx {

Table divergenceTable(Subject& subject) {
  const WarpView& warp = subject.warp();
  Table table{{"block", "line", "across_lanes", "instruction"}};
  int64_t branches = 0;
  int64_t divergent = 0;
  for (ir::BlockId id = 0; id < warp.function.blocks.size(); ++id) {
    for (const ir::Instruction& instruction : warp.function.blocks[id].instructions) {
      Names verdicts;
      for (const ir::Operand& operand : instruction.operands) {
        if (operand.isRegister() && operand.written && !operand.implicit) {
          verdicts.push_back(describe(warp.divergence.shapeOf(operand.id)));
        }
      }
      if (isChoice(instruction)) {
        const bool diverges = warp.divergence.frontiers().isDivergent(id);
        verdicts = {diverges ? "divergent" : "uniform"};
        ++branches;
        divergent += diverges;
      }
      if (verdicts.empty()) continue;
      table.rows.push_back({warp.nameOf(id), instruction.line, verdicts, warp.print(instruction)});
    }
  }
  table.summary = {{"branches", branches}, {"divergent_branches", divergent}};
  return table;
}

Table addressTable(Subject& subject) {
  const WarpView& warp = subject.warp();
  const analysis::AffineAddresses found(warp.function, warp.divergence.rules(), warp.layout);
  Table table{{"line", "space", "bytes", "stride", "proved", "instruction"}};
  for (const auto& [access, shape, stride, isProved] : found.addresses) {
    if (access.space == ir::Space::Param) continue;
    const ir::Instruction& instruction = access.instruction(warp.function);
    table.rows.push_back({instruction.line, std::string(ir::nameOf(access.space)),
                          access.bytes != 0 ? access.bytes : Cell(), stride ? *stride : Cell(),
                          isProved, warp.print(instruction)});
  }
  return table;
}

Table frontierTable(Subject& subject) {
  const WarpView& warp = subject.warp();
  const analysis::Frontiers& frontiers = warp.divergence.frontiers();
  Table table{{"block", "line", "diverges", "lanes_may_wait_at"}};
  for (ir::BlockId id = 0; id < warp.function.blocks.size(); ++id) {
    table.rows.push_back({warp.nameOf(id), warp.lineOf(id), frontiers.isDivergent(id),
                          warp.namesOf(frontiers.at(id))});
  }
  return table;
}

}  // namespace ocelot::tools::ptx
