#pragma once

#include <span>

#include "ocelot/devices/emulator/program.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/trace/follower.h"

namespace ocelot::emulator {

/// Tells a launch's observers what one warp does in one frame.
class Reporter final : trace::Registers, executive::AccessWatcher {
 public:
  Reporter(const Program& program, const executive::Group& group, const executive::Frame& frame);

  void before(const Step& step, LaneMask active, LaneMask executing) {
    moveTo(step, active, executing);
    trace::notify(observers_, &trace::Observer::beforeInstruction, event_);
  }
  /// These two are about the step of the last `before`.
  void after() const { trace::notify(observers_, &trace::Observer::afterInstruction, event_); }
  void stopped() const;
  /// Lanes go on from a step that they have stopped at.
  void resumed(const Step& step, LaneMask lanes);

  void attach(executive::Invocation& invocation) { invocation.watcher = this; }
  const trace::InstructionEvent& event() const { return event_; }

 private:
  uint64_t read(ir::RegisterId id, unsigned lane, unsigned word) const override;
  const void* lanes(ir::RegisterId id) const override;
  void watch(std::span<const trace::Access> accesses) override;
  void moveTo(const Step& step, LaneMask active, LaneMask executing) {
    event_.basicBlock = step.block;
    event_.instruction = step.instruction;
    event_.index = &step - program_.steps.data();
    event_.active = active;
    event_.executing = executing;
  }

  const Program& program_;
  const executive::Frame& frame_;
  std::span<trace::Observer* const> observers_;
  trace::InstructionEvent event_;
};

/// Takes the place of `Reporter` when the launch's one observer is a `trace::Follower`.
class FollowerReporter final : executive::AccessWatcher {
 public:
  FollowerReporter(const Program& program, const executive::Group& group,
                   const executive::Frame& frame)
      : steps_(program.steps.data()),
        warp_(program, group, frame),
        sink_(static_cast<trace::Follower*>(group.block->launch->observers.front())->sink()) {
    sink_.enter(warp_.event());
  }

  void before(const Step& step, LaneMask active, LaneMask executing) {
    invocation_->watcher = sink_.step(&step - steps_, active, executing) ? this : nullptr;
  }
  static void after() {}
  static void stopped() {}
  static void resumed(const Step& /*step*/, LaneMask /*lanes*/) {}
  void attach(executive::Invocation& invocation) { invocation_ = &invocation; }

 private:
  void watch(std::span<const trace::Access> accesses) override { sink_.access(accesses); }

  const Step* steps_;
  Reporter warp_;
  trace::InstructionSink& sink_;
  executive::Invocation* invocation_ = nullptr;
};

/// Takes the place of `Reporter` when nobody observes, and compiles to nothing.
struct NoReporter {
  NoReporter(const Program& /*program*/, const executive::Group& /*group*/,
             const executive::Frame& /*frame*/) {}

  static void before(const Step& /*step*/, LaneMask /*active*/, LaneMask /*executing*/) {}
  static void after() {}
  static void stopped() {}
  static void resumed(const Step& /*step*/, LaneMask /*lanes*/) {}
  static void attach(executive::Invocation& /*invocation*/) {}
};

}  // namespace ocelot::emulator
