#include "ocelot/devices/cpu/plan/variant.h"

#include <algorithm>
#include <cstring>

#include "ocelot/devices/cpu/plan/cost_model.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"
#include "ocelot/executive/service.h"

namespace ocelot::cpu {
namespace {

using executive::Dim3;
using executive::Grouping;
using executive::kWarpSize;

/// Two AVX2 registers of floats, or one cache line. Eight lanes leave the units waiting for
/// results; 32 waste more on divergence and take half as long again to compile.
constexpr unsigned kPreferredLanes = 16;
constexpr unsigned kNarrowLanes = 8;

bool namesWarp(const ir::Operand& operand) {
  if (operand.kind != ir::Operand::Kind::Special) return false;
  const ir::Special special = operand.special();
  return special == ir::Special::LaneId || special == ir::Special::WarpId ||
         (special >= ir::Special::LaneMaskEq && special <= ir::Special::LaneMaskGt);
}

bool needsWarps(const executive::Kernel& kernel, const ir::Instruction& instruction) {
  if (instruction.does(ir::Synchronises)) return !executive::isPlainBarrier(instruction);
  if (instruction.opcode() == ir::Opcode::Call) {
    return executive::callsDeviceFunction(kernel, instruction);
  }
  return instruction.does(ir::SeesWarp | ir::Collective) ||
         std::ranges::any_of(instruction.operands, namesWarp);
}

/// The share of lanes that hold a thread when each row starts a new group.
double occupancy(uint32_t row, unsigned lanes) {
  const uint32_t groups = (row + lanes - 1) / lanes;
  return static_cast<double>(row) / (groups * lanes);
}

bool isValid(const PointerParameters::Pointer& pointer, std::span<const std::byte> parameters,
             GlobalMemory memory) {
  if (pointer.alignment == 0) return true;
  uint64_t address = 0;
  if (pointer.offset + sizeof(address) > parameters.size()) return false;
  std::memcpy(&address, &parameters[pointer.offset], sizeof(address));
  const bool isOnDevice = address - executive::kDeviceBase < executive::kDeviceBytes;
  return address % pointer.alignment == 0 && (isOnDevice || memory == GlobalMemory::Unchecked);
}

/// The threads that are divided into groups apart from the others.
uint32_t rowOf(Dim3 block, Grouping grouping) { return grouping.byRow ? block.x : block.count(); }

}  // namespace

analysis::LaneLayout Variant::layoutFor(const executive::BoundFunction& function) const {
  analysis::LaneLayout layout{.lanes = grouping.lanes, .byRow = grouping.byRow};
  if (block) layout.block = {block->x, block->y, block->z};
  const auto allocates = [](const ir::BasicBlock& basicBlock) {
    return std::ranges::any_of(basicBlock.instructions, [](const ir::Instruction& instruction) {
      return instruction.opcode() == ir::Opcode::Alloca;
    });
  };
  layout.hasLocalMemory = !function.code.isKernel || function.frameBytes != 0 ||
                          std::ranges::any_of(function.code.blocks, allocates);
  return layout;
}

analysis::LaneLayout Variant::layoutOfWholeBlock() const {
  analysis::LaneLayout layout{.byRow = false, .isWholeBlock = true};
  if (block) layout.block = {block->x, block->y, block->z};
  return layout;
}

std::optional<uint32_t> Variant::groupCount() const {
  if (!block) return std::nullopt;
  const uint32_t row = rowOf(*block, grouping);
  return block->count() / row * ((row + grouping.lanes - 1) / grouping.lanes);
}

bool Variant::fillsItsGroups() const {
  return grouping.lanes == 1 || (block && rowOf(*block, grouping) % grouping.lanes == 0);
}

VariantChooser::VariantChooser(const executive::Launch& first)
    : pointers_(first.kernel->entry(executive::Preparation::Optimised).code) {
  const executive::BoundFunction& entry = first.kernel->entry(executive::Preparation::Optimised);
  for (const ir::BasicBlock& block : entry.code.blocks) {
    for (const ir::Instruction& instruction : block.instructions) {
      needsWarps_ = needsWarps_ || needsWarps(*first.kernel, instruction);
    }
  }
  if (needsWarps_) return;
  lanes_ = kPreferredLanes;
  if (first.block.count() == 1) return;
  const Variant inLanes{.grouping = groupingFor(first.block), .block = first.block};
  lanes_ = chooseLanes(entry.code, inLanes.layoutFor(entry));
}

Grouping VariantChooser::groupingFor(Dim3 block) const {
  const bool oneRow = block.y * block.z == 1;
  if (needsWarps_) return {kWarpSize, oneRow || block.x % kWarpSize == 0};
  if (lanes_ == 1 || block.count() == 1) return {1, true};
  if (lanes_ != kPreferredLanes && block.x % lanes_ == 0) return {lanes_, true};
  if (occupancy(block.x, kNarrowLanes) > 1.25 * occupancy(block.x, kPreferredLanes)) {
    // Short rows are better packed together, although their accesses then become gathers.
    if (oneRow || block.x >= kNarrowLanes / 2) return {kNarrowLanes, true};
    return {kPreferredLanes, false};
  }
  return {kPreferredLanes, true};
}

Variant VariantChooser::choose(const executive::Launch& launch, GlobalMemory memory,
                               bool exactShape) {
  for (size_t i = 0; i < pointers_.all().size(); ++i) {
    if (!isValid(pointers_.all()[i], launch.parameters, memory)) {
      validPointers_ &= ~(PointerSet{1} << i);
    }
  }
  Variant variant{.grouping = groupingFor(launch.block),
                  .globalMemory = memory,
                  .validPointers = validPointers_};
  if (exactShape) variant.block = launch.block;
  if (launch.dynamicSharedBytes == 0) variant.sharedBytes = executive::sharedBytesFor(launch);
  return variant;
}

}  // namespace ocelot::cpu
