#include "ocelot/devices/cpu/codegen/special_registers.h"

#include <llvm/IR/MDBuilder.h>

#include <array>
#include <bit>

#include "ocelot/devices/cpu/plan/needs_warps.h"

namespace ocelot::cpu {
namespace {

using executive::Block;
using executive::Group;
using ir::Special;

constexpr uint32_t kMostThreads = 1024;

unsigned componentOf(Special special) { return static_cast<unsigned>(special) % 3; }

Value* blockExtent(Emitter& e, unsigned component) {
  if (const auto& block = e.plan.variant.block) {
    return e.b.getInt32(std::array{block->x, block->y, block->z}[component]);
  }
  return e.b.loadFixed(e.b.getInt32Ty(), e.arguments.block, offsetof(Block, shape) + 4 * component);
}

/// Knowing the range lets LLVM drop many checks on shared addresses.
Value* loadBelow(Builder& b, Value* pointer, uint64_t offset, uint32_t limit) {
  auto* load = llvm::cast<llvm::LoadInst>(b.loadFixed(b.getInt32Ty(), pointer, offset));
  load->setMetadata(
      llvm::LLVMContext::MD_range,
      llvm::MDBuilder(b.getContext()).createRange(llvm::APInt(32, 0), llvm::APInt(32, limit)));
  return load;
}

/// The group's number in its block, where the code knows how many there are; otherwise null.
Value* groupNumber(Emitter& e) {
  if (!e.plan.lockstep || !e.plan.lockstep->groups) return nullptr;
  return e.b.CreateAnd(e.b.CreateTrunc(e.arguments.index, e.b.getInt32Ty()),
                       std::bit_ceil(*e.plan.lockstep->groups) - 1);
}

/// `%tid` of lane 0 from the group's number, if that takes no division; otherwise null.
Value* countedIndex(Emitter& e, unsigned component) {
  Builder& b = e.b;
  Value* number = groupNumber(e);
  if (!number) return nullptr;
  const executive::Dim3 block = *e.plan.variant.block;
  const std::array extents = {(block.x + b.lanes - 1) / b.lanes, block.y, block.z};
  const uint32_t below = component == 0 ? 1 : extents[0] * (component == 1 ? 1 : extents[1]);
  const bool isLast = below * extents[component] == *e.plan.lockstep->groups;
  if (!std::has_single_bit(below) || !(isLast || std::has_single_bit(extents[component]))) {
    return nullptr;
  }
  Value* index = b.CreateLShr(number, std::countr_zero(below));
  if (!isLast) index = b.CreateAnd(index, extents[component] - 1);
  return component == 0 ? b.CreateMul(index, b.getInt32(b.lanes)) : index;
}

Value* firstThread(Emitter& e) {
  if (Value* number = e.plan.variant.fillsItsGroups() ? groupNumber(e) : nullptr) {
    return e.b.CreateMul(number, e.b.getInt32(e.b.lanes));
  }
  return loadBelow(e.b, e.arguments.group, offsetof(Group, firstThread), kMostThreads);
}

Value* threadIndex(Emitter& e, unsigned component) {
  Builder& b = e.b;
  if (e.plan.variant.grouping.byRow) {
    const auto* extent = llvm::dyn_cast<llvm::ConstantInt>(blockExtent(e, component));
    const uint32_t limit = extent ? extent->getZExtValue() : kMostThreads;
    if (component == 0 && limit <= b.lanes) return b.getInt32(0);
    if (Value* counted = countedIndex(e, component)) return counted;
    return loadBelow(b, e.arguments.group, offsetof(Group, tid) + 4 * component, limit);
  }
  Value* index = b.CreateAdd(b.splat(firstThread(e)), b.steps(b.getInt32Ty(), 1));
  for (unsigned i = 0; i < component; ++i) index = b.CreateUDiv(index, b.splat(blockExtent(e, i)));
  return b.CreateURem(index, b.splat(blockExtent(e, component)));
}

Value* laneMask(Builder& b, Special special) {
  Value* own = b.CreateShl(b.splat(b.getInt32(1)), b.steps(b.getInt32Ty(), 1));
  Value* below = b.CreateSub(own, b.constantLike(own, 1));
  switch (special) {
    case Special::LaneMaskEq:
      return own;
    case Special::LaneMaskLt:
      return below;
    case Special::LaneMaskLe:
      return b.CreateOr(below, own);
    case Special::LaneMaskGe:
      return b.CreateNot(below);
    default:
      return b.CreateNot(b.CreateOr(below, own));
  }
}

Value* specialValue(Emitter& e, Special special) {
  Builder& b = e.b;
  const unsigned component = componentOf(special);
  if (special <= Special::TidZ) return threadIndex(e, component);
  if (special <= Special::NtidZ) return blockExtent(e, component);
  if (special == Special::CtaidX && e.plan.lockstep && e.plan.lockstep->blocksTogether > 1) {
    return e.arguments.blockX;
  }
  if (special <= Special::NctaidZ) {
    const size_t field =
        special <= Special::CtaidZ ? offsetof(Block, index) : offsetof(Block, grid);
    return loadBelow(b, e.arguments.block, field + 4 * component, 1U << 31);
  }
  switch (special) {
    case Special::LaneId:
      return b.getInt32(0);
    case Special::WarpId:
      return b.CreateLShr(firstThread(e), 5);
    case Special::FrameBase:
      return e.frameBase();
    default:
      return laneMask(b, special);
  }
}

}  // namespace

bool isHostSpecial(const Emitter& e, const ir::Operand& operand) {
  if (operand.kind != ir::Operand::Kind::Special) return false;
  if (namesWarp(operand)) return e.plan.lanes != executive::kWarpSize;
  return operand.special() > Special::NctaidZ && operand.special() != Special::FrameBase;
}

Lanes readSpecial(Emitter& e, const ir::Operand& operand) {
  const analysis::Shape shape = e.plan.divergence.rules().source(operand);
  if (shape.constant) return {shape, e.b.getInt32(*shape.constant)};
  return {shape, specialValue(e, operand.special())};
}

}  // namespace ocelot::cpu
