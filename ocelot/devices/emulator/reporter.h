#pragma once

#include <span>

#include "ocelot/devices/emulator/program.h"
#include "ocelot/executive/services/accessor.h"
#include "ocelot/trace/observer.h"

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

  executive::AccessWatcher* watcher() { return this; }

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

/// Takes the place of `Reporter` when nobody observes, and compiles to nothing.
struct NoReporter {
  NoReporter(const Program& /*program*/, const executive::Group& /*group*/,
             const executive::Frame& /*frame*/) {}

  static void before(const Step& /*step*/, LaneMask /*active*/, LaneMask /*executing*/) {}
  static void after() {}
  static void stopped() {}
  static void resumed(const Step& /*step*/, LaneMask /*lanes*/) {}
  static executive::AccessWatcher* watcher() { return nullptr; }
};

}  // namespace ocelot::emulator
