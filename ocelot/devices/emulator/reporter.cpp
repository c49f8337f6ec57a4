#include "ocelot/devices/emulator/reporter.h"

#include "ocelot/executive/lane_copy.h"
#include "ocelot/executive/launch_event.h"

namespace ocelot::emulator {

using trace::Observer;

Reporter::Reporter(const Program& program, const executive::Group& group,
                   const executive::Frame& frame)
    : program_(program),
      frame_(frame),
      observers_(group.block->launch->observers),
      event_{.block = executive::coordinatesOf(group.block->index),
             .warp = group.firstThread / kWarpSize,
             .function = program.function,
             .frameBase = frame.localBase,
             .registers = this,
             .symbols = program.symbols,
             .callers = group.callers} {}

void Reporter::stopped() const {
  if (event_.instruction->does(ir::Synchronises)) {
    trace::notify(observers_, &Observer::barrierArrival, event_);
  }
}

void Reporter::resumed(const Step& step, LaneMask lanes) {
  moveTo(step, lanes, lanes);
  after();
}

uint64_t Reporter::read(ir::RegisterId id, unsigned lane, unsigned word) const {
  return executive::wordOfLane(lanes(id), program_.function->registers.at(id).type, lane, word);
}

const void* Reporter::lanes(ir::RegisterId id) const {
  const size_t offset = program_.registers.offsets.at(id);
  return offset == 0 ? nullptr : reinterpret_cast<const std::byte*>(&frame_) + offset;
}

void Reporter::watch(std::span<const trace::Access> accesses) {
  trace::notify(observers_, &Observer::memoryAccess, event_, accesses);
}

}  // namespace ocelot::emulator
