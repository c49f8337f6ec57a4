#pragma once

#include "ocelot/checkers/init/init_check.h"
#include "ocelot/checkers/memory/bounds.h"
#include "ocelot/checkers/memory/provenance.h"
#include "ocelot/checkers/race/families.h"
#include "ocelot/checkers/race/ordering.h"
#include "ocelot/checkers/sync/sync_check.h"

namespace ocelot::checkers {

/// Takes the events of launches and copies to the checks. They come from one thread at a time.
class DeviceChecks {
 public:
  DeviceChecks(Model& model, bool hostPointers);

  /// Which launch the events belong to, and where it is. Whoever lets another launch run in between
  /// restores it.
  Cursor at;

  void begin(Launch& launch);
  void end();
  void beginBlock(const trace::BlockEvent& block);
  void endBlock(const trace::BlockEvent& block);

  void before(const trace::InstructionEvent& event) {
    moveTo(event);
    if (event.index == 0) enter();
    if (followsValues_ && at.step->role != Role::Collective) init_.before(at);
    awaitsEnd_ = false;
    if (at.lanes == 0) return;
    const PointerPlan::Entry& pointers = at.function->pointers.entries[at.index];
    const bool carriesPointers = pointers.rule != PointerPlan::Rule::Ignore;
    if (at.step->role == Role::Compute) {
      if (carriesPointers) Provenance::compute(at, pointers);
      return;
    }
    awaitsEnd_ = carriesPointers || at.step->role == Role::MbarrierWait;
    hasObjected_ = false;
    if (at.step->role >= Role::AsyncCopy || lockstep_) attend();
  }

  void after(const trace::InstructionEvent& event) {
    // Lanes that go on from a wait come without a `before`.
    if (awaitsEnd_ || event.instruction->does(kWaits)) finish(event);
  }

  void access(const trace::InstructionEvent& event, std::span<const trace::Access> accesses);
  void completeBarrier(const trace::BarrierEvent& barrier);
  void queue(const trace::QueueEvent& work);
  void fault(const trace::FaultEvent& fault);
  void copy(const trace::CopyEvent& copy);

  Bounds& bounds() { return bounds_; }
  SyncCheck& sync() { return sync_; }

 private:
  static constexpr unsigned kWaits = ir::Synchronises | ir::Collective | ir::Ordered;

  void moveTo(const trace::InstructionEvent& event) {
    if (!at.frame || event.warp != at.warp->index || event.function != &at.function->code ||
        !trace::isSameBlock(event.block, at.block->index) || event.callers.size() != at.depth) {
      relocate(event);
    }
    at.event = &event;
    at.index = event.index;
    at.step = &at.function->steps[event.index];
    at.lanes = event.executing;
  }

  void relocate(const trace::InstructionEvent& event);
  void enter();
  void attend();
  void attendToOrder();
  void finish(const trace::InstructionEvent& event);
  void joinCollective();
  void meetMembers(LaneMask lanes, LaneMask present);
  void finishCollective();
  void arriveAtBarrier();
  void finishCall();
  /// Copies what is known of a call's arguments or results.
  void passValues(const trace::CallSite& call, bool areResults, LaneMask lanes);
  void check(const Run& run, std::span<const trace::Access> accesses);
  /// For runs that are allowed. `target` is that of their hull, which may be the one run itself.
  void checkAllowed(std::span<const Run> runs, const Run& hull, const Target& target,
                    std::span<const trace::Access> accesses);
  void checkOrder(std::span<const Run> runs, const Target& target,
                  std::span<const trace::Access> accesses);
  void copyRow(Activity& activity, const trace::CopyEvent& copy, uint64_t to, uint64_t from);

  Model& model_;
  bool followsValues_;
  bool followsOrder_;
  bool lockstep_;
  Provenance provenance_;
  Bounds bounds_;
  InitCheck init_;
  Ordering ordering_;
  Families families_;
  SyncCheck sync_;

  /// These are about the instruction in hand.
  bool awaitsEnd_ = false;
  bool hasObjected_ = false;
  uint32_t ticket_ = 0;
  std::array<Run, kWarpSize> runs_;
  size_t runCount_ = 0;
};

}  // namespace ocelot::checkers
