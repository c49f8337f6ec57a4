#include "ocelot/devices/cpu/plan/variant.h"

#include <algorithm>

#include "ocelot/devices/cpu/plan/needs_warps.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"

namespace ocelot::cpu {
namespace {

using executive::Dim3;
using executive::Grouping;
using executive::kWarpSize;

bool isValid(const PointerParameters::Pointer& pointer, std::span<const std::byte> parameters,
             GlobalMemory memory) {
  if (pointer.alignment == 0) return true;
  if (pointer.offset + sizeof(uint64_t) > parameters.size()) return false;
  const uint64_t address = pointer.valueIn(parameters);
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

VariantChooser::VariantChooser(const executive::Kernel& kernel, VectorUnit unit)
    : entry_(kernel.entry(executive::Preparation::Optimised)),
      unit_(unit),
      needsWarps_(findNeedOfWarps(kernel, entry_.code) != nullptr),
      pointers_(entry_.code),
      outputs_(entry_.code, pointers_) {}

Grouping VariantChooser::groupingFor(Dim3 block, bool exactShape) {
  if (needsWarps_) return {kWarpSize, block.count() == block.x || block.x % kWarpSize == 0};
  if (exactShape) {
    const auto known = std::ranges::find(chosen_, block, &std::pair<Dim3, Grouping>::first);
    if (known != chosen_.end()) return known->second;
    if (chosen_.size() < kMostShapes) {
      return chosen_.emplace_back(block, bestGrouping(entry_, block, unit_)).second;
    }
  }
  const auto [first, choice] = chosen_.front();
  return first.count() > 1 && choice.lanes == 1 ? choice : usualGrouping(block);
}

Variant VariantChooser::choose(const executive::Launch& launch, GlobalMemory memory,
                               bool exactShape) {
  for (size_t i = 0; i < pointers_.all().size(); ++i) {
    if (!isValid(pointers_.all()[i], launch.parameters, memory)) {
      validPointers_ &= ~(PointerSet{1} << i);
    }
  }
  Variant variant{.grouping = groupingFor(launch.block, exactShape),
                  .globalMemory = memory,
                  .validPointers = validPointers_};
  if (exactShape) {
    variant.block = launch.block;
    variant.streamedPointers = outputs_.tooLargeToCache(launch) & validPointers_;
  }
  if (launch.dynamicSharedBytes == 0) variant.sharedBytes = executive::sharedBytesFor(launch);
  return variant;
}

}  // namespace ocelot::cpu
