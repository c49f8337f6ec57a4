#include "ocelot/debugger/stepper.h"

#include <algorithm>
#include <utility>

namespace ocelot::debugger {
namespace {

bool hasSourceLines(const ir::Module& module, const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [&](const ir::BasicBlock& block) {
    return std::ranges::any_of(block.instructions, [&](const ir::Instruction& instruction) {
      return hasSourceLine(module, instruction.location);
    });
  });
}

}  // namespace

Stepper::Stepper(Kind kind, uint32_t count, const Thread& thread, size_t innerFrames)
    : kind_(kind), count_(count), thread_(thread) {
  startFrom(innerFrames);
}

Stepper::Path Stepper::pathOf(std::span<const Frame> frames) {
  Path path;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    path.push_back({frame->source.function, frame->source.file, frame->source.line});
  }
  return path;
}

void Stepper::startFrom(size_t innerFrames) {
  const std::vector<Frame> stack = thread_.stack();
  if (stack.empty()) return;
  const Frame& frame = stack.at(innerFrames);
  const Position& position = *thread_.position();
  start_ = pathOf(std::span(stack).subspan(innerFrames));
  depth_ = frame.depth;
  hasLines_ = hasSourceLines(*thread_.launch->module, *frame.function);
  isOnItsWay_ = stack.front().instruction != position.instruction;
}

bool Stepper::beganIn(std::span<const Frame> frames) const {
  return frames.size() == start_.size() && frames.front().source.function == start_.back().function;
}

std::optional<size_t> Stepper::arrive() {
  const std::optional<size_t> hidden = endOfOne();
  if (!hidden || --count_ == 0) return hidden;
  startFrom(*hidden);
  // A step into a function that starts here moves nothing.
  for (size_t left = *hidden; kind_ == Kind::Step && left != 0; startFrom(left)) {
    --left;
    if (--count_ == 0) return left;
  }
  return std::nullopt;
}

std::optional<size_t> Stepper::endOfOne() {
  constexpr std::optional<size_t> kHere = 0;
  if (start_.empty()) return kHere;
  if (std::exchange(isOnItsWay_, false)) return std::nullopt;
  const Position& position = *thread_.position();
  const size_t depth = position.callers.size();
  if (depth > depth_ && kind_ != Kind::Step && kind_ != Kind::StepInstruction) return std::nullopt;
  if (goesByInstruction() || depth < depth_) return kHere;
  if (!hasLines_) return kind_ == Kind::Finish ? std::nullopt : kHere;
  if (!hasSourceLine(*thread_.launch->module, position.instruction->location)) return std::nullopt;
  return endOfLine(pathOf(thread_.stack()));
}

std::optional<size_t> Stepper::endOfLine(const Path& now) const {
  const size_t same = std::ranges::mismatch(start_, now).in1 - start_.begin();
  const size_t own = start_.size() - 1;
  const bool hasReturned =
      same < own || now.size() == own || now[own].function != start_[own].function;
  const bool hasEntered = now.size() > start_.size();
  const bool stops =
      hasReturned || (kind_ != Kind::Finish && same == own) || (kind_ == Kind::Step && hasEntered);
  if (!stops) return std::nullopt;
  // From one inlined call straight to the next, the thread is seen in their caller.
  const bool changesCallee =
      same < now.size() && same <= own && now[same].function != start_[same].function;
  const size_t shown = std::clamp<size_t>(changesCallee ? same : same + 1, 1, now.size());
  const std::vector<Frame> stack = thread_.stack();
  const size_t inlined = std::ranges::find(stack, false, &Frame::isInlined) - stack.begin();
  return std::min(now.size() - shown, inlined);
}

}  // namespace ocelot::debugger
