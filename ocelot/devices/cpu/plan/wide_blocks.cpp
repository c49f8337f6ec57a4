#include "ocelot/devices/cpu/plan/wide_blocks.h"

#include <algorithm>

#include "ocelot/devices/cpu/plan/access.h"

namespace ocelot::cpu {
namespace {

bool isShared(ir::Space space) {
  return space == ir::Space::Shared || space == ir::Space::SharedCluster;
}

}  // namespace

bool formsWideRows(const ir::Function& kernel, const BlockSlopes& slopes,
                   const analysis::LikelyStrides& strides, uint32_t blockWidth) {
  const auto suits = [&](const ir::Instruction& instruction) {
    if (std::ranges::any_of(instruction.mnemonic->spaces, isShared)) return false;
    const auto access = Access::of(instruction);
    if (!access) return !instruction.does(ir::ReadsMemory | ir::WritesMemory | ir::Ordered);
    if (!access->mayBeGlobal() || !access->address->isRegister()) return true;
    const auto stride = strides.of(access->address->id);
    const auto slope = slopes.of(instruction);
    return stride && access->isDense(*stride) && (slope == 0 || slope == *stride * blockWidth);
  };
  return std::ranges::all_of(kernel.blocks, [&](const ir::BasicBlock& block) {
    return std::ranges::all_of(block.instructions, suits);
  });
}

}  // namespace ocelot::cpu
