#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "hydrazine/bits.h"
#include "ocelot/checkers/memory/pointer_plan.h"

namespace ocelot::checkers {

/// For each slot of a `PointerPlan` and each lane, the object that its pointer came from.
class PointerTags {
 public:
  using Slot = PointerPlan::Slot;

  void resize(Slot slots) { slots_.resize(slots); }

  /// Nothing if the lanes may differ.
  std::optional<ObjectId> common(Slot slot, LaneMask lanes) const {
    const Tags& tags = slots_[slot];
    return (lanes & ~tags.lanes) == 0 ? std::optional(tags.latest) : std::nullopt;
  }

  ObjectId get(Slot slot, unsigned lane) const {
    const Tags& tags = slots_[slot];
    return (tags.lanes & laneBit(lane)) != 0 ? tags.latest : (*tags.others)[lane];
  }

  void set(Slot slot, LaneMask lanes, ObjectId object) {
    Tags& tags = slots_[slot];
    if (object != tags.latest) {
      if (const LaneMask kept = tags.lanes & ~lanes; kept != 0) setAside(tags, kept);
      tags.latest = object;
      tags.lanes = 0;
    }
    tags.lanes |= lanes;
  }

 private:
  /// The lanes that were written last nearly always agree, and are the ones that are read next.
  struct Tags {
    ObjectId latest = kNoObject;
    LaneMask lanes = kAllLanes;
    std::unique_ptr<std::array<ObjectId, kWarpSize>> others;
  };

  [[gnu::noinline]] static void setAside(Tags& tags, LaneMask lanes) {
    if (!tags.others) tags.others = std::make_unique<std::array<ObjectId, kWarpSize>>();
    for (const unsigned lane : hydrazine::SetBits{lanes}) (*tags.others)[lane] = tags.latest;
  }

  std::vector<Tags> slots_;
};

/// A pointer in memory. It holds for as long as the same value is found there.
struct StoredPointer {
  uint64_t value = 0;
  ObjectId object = kNoObject;
};

/// The pointers in a warp's local memory.
class LocalPointers {
 public:
  StoredPointer& at(uint64_t address, unsigned lane) {
    const uint64_t index = address / sizeof(uint64_t) * kWarpSize + lane;
    if (index >= pointers_.size()) pointers_.resize(hydrazine::roundUp(index + 1, kWarpSize));
    return pointers_[index];
  }
  void clear() { pointers_.clear(); }

 private:
  std::vector<StoredPointer> pointers_;
};

}  // namespace ocelot::checkers
