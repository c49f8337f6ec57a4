#include "ocelot/checkers/checker.h"

#include <mutex>

#include "hydrazine/error.h"
#include "ocelot/checkers/device_checks.h"
#include "ocelot/checkers/leak/leak_check.h"
#include "ocelot/checkers/memory/host_guard.h"
#include "ocelot/trace/condition_observer.h"

namespace ocelot::checkers {
namespace {

/// How many instructions a launch executes before it lets other threads at the checks.
constexpr unsigned kInstructionsPerTurn = 8192;

/// Lets the threads of the process at the checks in turn, and follows memory and launches.
class Checker final : public trace::Observer, public trace::ConditionObserver {
 public:
  Checker(const Settings& settings, Surroundings surroundings)
      : model_(settings, std::move(surroundings.onFinding)),
        checks_(model_, surroundings.hostPointers),
        guard_(model_, baton_, surroundings.separatePages && settings.has(Check::Memory)) {}

  void launchBegin(const trace::LaunchEvent& event) override {
    std::unique_lock lock(baton_);
    auto running = std::make_unique<Running>();
    running->launch.event = &event;
    running->parent = checks_.at;
    checks_.begin(running->launch);
    running_.emplace(checks_.at.launch, std::move(running));
    guard_.enter();
    lock.release();
  }

  void launchEnd(const trace::LaunchEvent& /*event*/) override {
    const std::lock_guard lock(baton_, std::adopt_lock);
    guard_.leave();
    checks_.end();
    const auto running = running_.extract(checks_.at.launch);
    hasFaulted_ |= !checks_.at.launch->clusters.empty();
    checks_.at = running.mapped()->parent;
  }

  void blockBegin(const trace::BlockEvent& block) override { checks_.beginBlock(block); }
  void blockEnd(const trace::BlockEvent& block) override { checks_.endBlock(block); }

  void beforeInstruction(const trace::InstructionEvent& event) override {
    if (--turnLeft_ == 0) endTurn();
    checks_.before(event);
  }
  void afterInstruction(const trace::InstructionEvent& event) override { checks_.after(event); }
  void memoryAccess(const trace::InstructionEvent& event,
                    std::span<const trace::Access> accesses) override {
    checks_.access(event, accesses);
  }
  void barrierComplete(const trace::BarrierEvent& barrier) override {
    checks_.completeBarrier(barrier);
  }
  void queued(const trace::QueueEvent& work) override { checks_.queue(work); }
  void faulted(const trace::FaultEvent& fault) override { checks_.fault(fault); }

  void allocated(const trace::AllocationEvent& allocation) override {
    const std::lock_guard lock(baton_);
    Object& object = model_.objects.add(allocation);
    object.allocation = milestoneFor(allocation);
    guard_.admit(object);
  }

  void freed(const trace::AllocationEvent& allocation) override {
    const std::lock_guard lock(baton_);
    Object* object = model_.objects.before(allocation.address);
    if (!object || object->address != allocation.address || object->isFreed) return;
    Objects::retire(*object);
    object->release = milestoneFor(allocation);
  }

  void abandoned(const trace::AllocationEvent& allocation) override {
    const std::lock_guard lock(baton_);
    if (const Object* object = model_.objects.holding(allocation.address))
      abandoned_.push_back(object->id);
  }

  void allocatedInStream(const trace::StreamMemoryEvent& memory) override {
    const std::lock_guard lock(baton_);
    checks_.bounds().allocateInStream(memory);
  }

  void freedInStream(const trace::StreamMemoryEvent& memory) override {
    const std::lock_guard lock(baton_);
    checks_.bounds().freeInStream(memory);
  }

  void copied(const trace::CopyEvent& copy) override {
    guard_.enter();
    const std::lock_guard lock(baton_);
    checks_.copy(copy);
  }
  void copyEnd(const trace::CopyEvent& /*copy*/) override { guard_.leave(); }

  void conditionRead(const trace::StreamMemoryEvent& word) override {
    const std::lock_guard lock(baton_);
    checks_.copy({.source = word.address, .bytes = word.bytes, .order = word.order});
  }

  void moduleUnloaded(const std::shared_ptr<const ir::Module>& module) override {
    const std::lock_guard lock(baton_);
    model_.code.unload(module);
  }

  int processExit(int status) override {
    const std::lock_guard lock(baton_);
    // After a fault every free fails.
    if (!hasFaulted_) reportLeaks(model_, abandoned_);
    return model_.findings.finish(status);
  }

 private:
  struct Running {
    Launch launch;
    /// Where the grid is that waits for this one on the same thread, if any.
    Cursor parent;
  };

  [[gnu::noinline]] void endTurn() {
    turnLeft_ = kInstructionsPerTurn;
    checks_.sync().watchForLivelock(kInstructionsPerTurn);
    const Cursor own = std::exchange(checks_.at, {});
    baton_.pass();
    checks_.at = own;
  }

  Milestone milestoneFor(const trace::AllocationEvent& allocation) {
    if (allocation.kind == trace::MemoryKind::Heap)
      return {.witness = model_.witness(checks_.at, checks_.at.firstLane())};
    return {allocation.name.empty() ? model_.hostStacks.capture() : 0};
  }

  unsigned turnLeft_ = kInstructionsPerTurn;
  Baton baton_;
  Model model_;
  DeviceChecks checks_;
  HostGuard guard_;
  std::map<const Launch*, std::unique_ptr<Running>> running_;
  std::vector<ObjectId> abandoned_;
  bool hasFaulted_ = false;
};

}  // namespace

std::shared_ptr<trace::Observer> createChecker(const Settings& settings,
                                               Surroundings surroundings) {
  return std::make_shared<Checker>(settings, std::move(surroundings));
}

void validate(const Settings& settings) {
  if (!settings.any() && !(settings.jsonFile + settings.sarifFile).empty()) {
    throw hydrazine::Error("a file of findings is asked for, but no check; add --check all");
  }
  if (settings.any()) static_cast<void>(Findings(settings, nullptr));
}

}  // namespace ocelot::checkers
