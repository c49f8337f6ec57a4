#include "ocelot/debugger/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hydrazine/bits.h"
#include "hydrazine/error.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

/// A stop without its reason if the condition holds, or one that says why it cannot be evaluated.
std::optional<Stop> test(const Breakpoint& breakpoint, const Memory& memory,
                         const std::optional<Thread>& thread) {
  try {
    const Scope scope(memory, thread);
    if (breakpoint.condition && !scope.load(breakpoint.condition(scope)).isTrue())
      return std::nullopt;
    return Stop{"", thread};
  } catch (const Error& error) {
    return Stop{fmt::format(" (its condition has no value: {})", error.what()), thread};
  }
}

/// The selected thread is tried first.
std::optional<Stop> test(const Breakpoint& breakpoint, const Session& session, const Lanes& lanes) {
  if (session.focus && lanes.contains(*session.focus)) {
    if (auto stop = test(breakpoint, session.memory, session.focus)) return stop;
  }
  for (const unsigned lane : hydrazine::SetBits{lanes.mask}) {
    if (auto stop = test(breakpoint, session.memory, lanes.origin.inLane(lane))) return stop;
  }
  return std::nullopt;
}

}  // namespace

void Session::focusOn(const std::optional<Thread>& thread, size_t hidden) {
  focus = thread;
  hiddenFrames = hidden;
  selectedFrame = 0;
  listed.reset();
  if (!thread) return;
  module = thread->launch->module;
  kernel = thread->launch->kernel;
}

const Thread& Session::thread() const {
  if (!focus) throw Error("no kernel is running");
  return *focus;
}

std::vector<Frame> Session::frames() const {
  std::vector<Frame> stack = thread().stack();
  if (stack.empty()) {
    throw Error(focus->state() == Thread::State::Exited
                    ? "the thread has exited"
                    : "the thread has not started; 'step' runs until it does");
  }
  stack.erase(stack.begin(), stack.begin() + static_cast<ptrdiff_t>(hiddenFrames));
  return stack;
}

Scope Session::scope(std::optional<unsigned> lane) const {
  return {memory, lane ? thread().inLane(*lane) : focus,
          hasFrames() ? std::optional(frame().depth) : std::nullopt};
}

LaneMask Session::lanesInFrame() const {
  const Frame selected = frame();
  LaneMask lanes = 0;
  for (const Position& position : focus->warp()->positions()) {
    const size_t depth = position.callers.size();
    if (depth < selected.depth) continue;
    const ir::Function* function =
        depth == selected.depth ? position.function : position.callers[selected.depth].function;
    if (function == selected.function) lanes |= position.lanes;
  }
  return lanes;
}

std::string Session::defaultFile() const {
  if (listed) return listed->file;
  if (hasFrames() && frame().source.line != 0) return frame().source.file;
  const auto start =
      kernel != nullptr ? startOf(*module, FunctionName(kernel->name)) : std::nullopt;
  return start ? start->file : "";
}

unsigned Session::add(Breakpoint breakpoint) {
  breakpoints.emplace(++lastBreakpoint, std::move(breakpoint));
  return lastBreakpoint;
}

bool Session::applies(unsigned number, const Lanes& lanes) const {
  return test(breakpoints.at(number), *this, lanes).has_value();
}

std::optional<Stop> Session::hit(unsigned number, const std::optional<Lanes>& lanes) {
  Breakpoint& breakpoint = breakpoints.at(number);
  if (!breakpoint.isEnabled) return std::nullopt;
  auto stop = lanes ? test(breakpoint, *this, *lanes) : test(breakpoint, memory, std::nullopt);
  if (!stop) return std::nullopt;
  ++breakpoint.hits;
  if (breakpoint.ignored != 0) {
    --breakpoint.ignored;
    return std::nullopt;
  }
  stop->reason = fmt::format("{} {}{}", breakpoint.kindName(), number, stop->reason);
  if (breakpoint.isTemporary) breakpoints.erase(number);
  return stop;
}

bool Session::hasWatches() const {
  return std::ranges::any_of(breakpoints, [](const auto& entry) {
    return std::holds_alternative<Watch>(entry.second.target);
  });
}

void Session::dropWatches(std::string_view reason,
                          const std::function<bool(const Place&)>& isGone) {
  std::erase_if(breakpoints, [&](const auto& entry) {
    const auto* watch = std::get_if<Watch>(&entry.second.target);
    if (watch == nullptr || !isGone(watch->place)) return false;
    console.say(
        fmt::format("[{} {} is deleted: {}]", entry.second.kindName(), entry.first, reason));
    return true;
  });
}

void Session::endLaunch(const Launch& launch) {
  dropWatches("its launch has ended",
              [&](const Place& place) { return place.owner.launch == &launch; });
  if (focus && focus->launch == &launch) focusOn(std::nullopt);
  if (stepper && stepper->thread().launch == &launch) stepper.reset();
  launches.remove_if([&](const Launch& each) { return &each == &launch; });
}

void Session::announce(const Stop& stop) {
  const bool switches = stop.thread != focus || stopsAnywhere;
  const std::optional<Stepper> ended = std::exchange(stepper, std::nullopt);
  stopsAnywhere = false;
  focusOn(stop.thread, stop.hiddenFrames);
  if (!stop.reason.empty()) console.say(stop.reason);
  const bool isPlainStep =
      stop.reason.empty() && !switches && ended && hasFrames() && ended->beganIn(frames());
  if (focus && (!stop.reason.empty() || switches)) showThread();
  if (hasFrames()) showPosition(isPlainStep ? "" : describe(frame()), stop.showsInstruction);
}

void Session::showThread() const {
  const Thread::State now = thread().state();
  console.say(fmt::format("[Launch {}, {}{}]", focus->launch->name, focus->name(),
                          now == Thread::State::Live     ? ""
                          : now == Thread::State::Exited ? ": exited"
                                                         : ": not started"));
}

void Session::showPosition(const std::string& heading, bool withInstruction) {
  listed.reset();
  if (!heading.empty()) console.say(heading);
  if (!hasFrames()) return;
  const Frame shown = frame();
  if (shown.source.line != 0) console.say(listing.sourceLine(shown.source.file, shown.source.line));
  if (shown.source.line == 0 || withInstruction) console.say(describeInstruction(*module, shown));
}

}  // namespace ocelot::debugger
