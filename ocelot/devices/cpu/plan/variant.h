#pragma once

#include <cstdint>
#include <optional>

#include "ocelot/analysis/shape_rules.h"
#include "ocelot/devices/cpu/plan/cost_model.h"
#include "ocelot/devices/cpu/plan/outputs.h"
#include "ocelot/devices/cpu/plan/pointer_parameters.h"
#include "ocelot/executive/routine.h"

namespace ocelot::cpu {

/// Which global addresses compiled code has to expect.
enum class GlobalMemory : uint8_t {
  /// All that is valid lies in the device range, with slack around it.
  DeviceRange,
  /// Valid memory may also lie elsewhere, or end abruptly.
  Scattered,
  /// Any aligned address is taken on trust.
  Unchecked,
};

/// What a kernel is specialised on. Launches that agree on it share their code.
struct Variant {
  executive::Grouping grouping;
  std::optional<executive::Dim3> block;
  GlobalMemory globalMemory = GlobalMemory::DeviceRange;
  /// `Block::sharedBytes`, if the launch has no dynamic shared memory.
  std::optional<uint32_t> sharedBytes;
  /// The parameters that are aligned addresses of global memory.
  PointerSet validPointers = 0;
  /// Those that are only stored through, and more than the caches hold.
  PointerSet streamedPointers = 0;

  analysis::LaneLayout layoutFor(const executive::BoundFunction& function) const;
  analysis::LaneLayout layoutOfWholeBlock() const;
  /// Of a block, if its shape is known.
  std::optional<uint32_t> groupCount() const;
  /// Whether each lane of each group is known to hold a thread.
  bool fillsItsGroups() const;

  bool operator==(const Variant&) const = default;
};

/// A kernel that is launched in more block shapes than this gets code that fits them all.
constexpr size_t kMostShapes = 4;

/// Picks the lane width and the grouping for a kernel's launches.
class VariantChooser {
 public:
  VariantChooser(const executive::Kernel& kernel, VectorUnit unit);

  /// Without `exactShape` the result also fits blocks of other sizes. A parameter that has once
  /// not been a valid pointer is never again taken for one.
  Variant choose(const executive::Launch& launch, GlobalMemory memory, bool exactShape);

  /// What the bits of a variant's `PointerSet`s stand for.
  const PointerParameters& pointers() const { return pointers_; }

 private:
  executive::Grouping groupingFor(executive::Dim3 block, bool exactShape);

  const executive::BoundFunction& entry_;
  VectorUnit unit_;
  /// The kernel can tell which threads share a warp.
  bool needsWarps_;
  /// What the cost model has chosen for the first few shapes.
  std::vector<std::pair<executive::Dim3, executive::Grouping>> chosen_;
  PointerParameters pointers_;
  Outputs outputs_;
  PointerSet validPointers_ = ~PointerSet{0};
};

}  // namespace ocelot::cpu
