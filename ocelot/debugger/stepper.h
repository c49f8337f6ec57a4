#pragma once

#include <optional>
#include <vector>

#include "ocelot/debugger/launch.h"

namespace ocelot::debugger {

/// Decides where one thread has gone far enough. All other threads run as they would anyway.
class Stepper {
 public:
  enum class Kind : uint8_t { Step, Next, StepInstruction, NextInstruction, Finish };

  /// Starts from the frame that has `innerFrames` others inside it.
  Stepper(Kind kind, uint32_t count, const Thread& thread, size_t innerFrames);

  const Thread& thread() const { return thread_; }
  /// Whether a stack ends in the function that the latest step began in.
  bool beganIn(std::span<const Frame> frames) const;
  bool goesByInstruction() const {
    return kind_ == Kind::StepInstruction || kind_ == Kind::NextInstruction;
  }

  /// Call this when the thread has come to an instruction. If it is to stop there, returns how many
  /// inlined functions start there that it should not seem to have entered yet.
  std::optional<size_t> arrive();

 private:
  /// The lines of a stack, outermost first.
  using Path = std::vector<trace::SourcePosition>;

  static Path pathOf(std::span<const Frame> frames);
  void startFrom(size_t innerFrames);
  std::optional<size_t> endOfOne();
  std::optional<size_t> endOfLine(const Path& now) const;

  Kind kind_;
  uint32_t count_;
  Thread thread_;
  Path start_;
  size_t depth_ = 0;
  bool hasLines_ = false;
  /// A thread that waits for its turn has yet to come to the instruction at which it is shown.
  bool isOnItsWay_ = false;
};

}  // namespace ocelot::debugger
