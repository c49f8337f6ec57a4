#include "ocelot/executive/routine.h"

#include <algorithm>

namespace ocelot::executive {

bool isPlainBarrier(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  return instruction.does(ir::Synchronises) && operands.size() == 1 && operands[0].isImmediate() &&
         operands[0].value == 0 && instruction.has("sync");
}

bool Routine::canPoll() const {
  return std::ranges::any_of(points,
                             [](const Point& point) { return point.kind == Point::Kind::Poll; });
}

PointId Routine::run(std::span<Group> groups, std::byte* frames, PointId from) const {
  PointId common = kFinished;
  for (Group& group : groups) {
    Frame& frame = *reinterpret_cast<Frame*>(frames);
    frames += frameBytes;
    if (from == kEntryPoint) frame = {.active = group.lanes, .alive = group.lanes};
    if (frame.point == kFinished) continue;
    resume(group, frame);
    if (frame.point == kFinished) continue;
    const bool agrees = frame.waiting == 0 && (common == kFinished || common == frame.point);
    common = agrees ? frame.point : kScattered;
  }
  return common;
}

}  // namespace ocelot::executive
