#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/error.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

using hydrazine::Error;

/// Reads a linear index, or "x,y" or "x,y,z" with or without parentheses.
uint64_t parseIndex(std::string_view text, const Coordinates& size, std::string_view what) {
  std::string_view inner = text;
  if (inner.starts_with('(') && inner.ends_with(')')) inner = inner.substr(1, inner.size() - 2);
  const auto parts = hydrazine::split(inner, ',');
  if (parts.size() > size.size()) throw Error("expected at most three coordinates");
  Coordinates index = {};
  bool isInside = true;
  for (size_t axis = 0; axis < parts.size(); ++axis) {
    index[axis] = parseNumber(parts[axis], "an index");
    isInside &= index[axis] < (parts.size() == 1 ? volumeOf(size) : size[axis]);
  }
  if (!isInside) throw Error(fmt::format("there is no {} {} among {}", what, text, describe(size)));
  return linearIndex(index, size);
}

void select(Session& session, const Thread& thread) {
  if (thread.index >= volumeOf(thread.launch->blockSize)) {
    throw Error(fmt::format("warp {} has no lane {}", thread.warpIndex(), thread.lane()));
  }
  // Lanes side by side are seen in the same frame.
  const bool staysPut =
      session.hasFrames() && thread.position() == session.focus->position() &&
      thread.stack().front().instruction == session.focus->stack().front().instruction;
  if (staysPut) {
    session.focus = thread;
  } else {
    session.focusOn(thread);
  }
  session.showThread();
  if (session.hasFrames()) session.showPosition(describe(session.frame()));
}

void selectThread(Session& session, std::string_view arguments) {
  Thread thread = session.thread();
  if (!arguments.empty()) thread.index = parseIndex(arguments, thread.launch->blockSize, "thread");
  select(session, thread);
}

void selectBlock(Session& session, std::string_view arguments) {
  Thread thread = session.thread();
  if (!arguments.empty()) thread.block = parseIndex(arguments, thread.launch->gridSize, "block");
  select(session, thread);
}

void selectWarp(Session& session, std::string_view arguments) {
  Thread thread = session.thread();
  const uint32_t warp = arguments.empty() ? thread.warpIndex() : parseNumber(arguments, "a warp");
  const uint32_t warps = thread.launch->warpsPerBlock();
  if (warp >= warps) throw Error(fmt::format("the warps of a block are 0 to {}", warps - 1));
  const bool keepsLane = hasLane(thread.launch->lanesOf(warp), thread.lane());
  thread.index = warp * kWarpSize + (keepsLane ? thread.lane() : 0);
  select(session, thread);
}

void selectLane(Session& session, std::string_view arguments) {
  const Thread thread = session.thread();
  const uint32_t lane = arguments.empty() ? thread.lane() : parseNumber(arguments, "a lane");
  if (lane >= kWarpSize) throw Error("the lanes of a warp are 0 to 31");
  select(session, thread.inLane(lane));
}

void selectLaunch(Session& session, std::string_view arguments) {
  if (arguments.empty()) return select(session, session.thread());
  const auto found = std::ranges::find(session.launches, arguments, &Launch::name);
  if (found == session.launches.end()) {
    throw Error(fmt::format("launch {} is not running; see 'info launches'", arguments));
  }
  select(session, {&*found, found->blocks.empty() ? 0 : found->blocks.begin()->first});
}

void showFrame(Session& session, size_t number) {
  if (number >= session.frames().size()) {
    throw Error(fmt::format("the frames are 0 to {}", session.frames().size() - 1));
  }
  session.selectedFrame = number;
  session.showPosition(fmt::format("#{:<3}{}", number, describe(session.frame())));
}

void selectFrame(Session& session, std::string_view arguments) {
  showFrame(session, arguments.empty() ? session.selectedFrame : parseNumber(arguments, "a frame"));
}

template <bool kUp>
void moveFrame(Session& session, std::string_view arguments) {
  const size_t count = arguments.empty() ? 1 : parseNumber(arguments, "a count");
  const size_t above = session.frames().size() - 1 - session.selectedFrame;
  const size_t room = kUp ? above : session.selectedFrame;
  if (room == 0) throw Error(kUp ? "this is the outermost frame" : "this is the innermost frame");
  const size_t distance = std::min(count, room);
  showFrame(session, kUp ? session.selectedFrame + distance : session.selectedFrame - distance);
  session.repeated = kUp ? "up" : "down";
}

void backtrace(Session& session, std::string_view arguments) {
  const std::vector<Frame> frames = session.frames();
  const size_t count = arguments.empty() ? frames.size() : parseNumber(arguments, "a count");
  for (size_t number = 0; number < std::min(count, frames.size()); ++number) {
    session.console.say(fmt::format("#{:<3}{}{}", number, describe(frames[number]),
                                    frames[number].isInlined ? " (inlined)" : ""));
  }
}

constexpr Command kCommands[] = {
    {"block", "[INDEX | X,Y,Z]",
     "Selects a block\nNothing runs. If the block has not started, 'step' runs until it does.",
     selectBlock},
    {"warp", "[INDEX]", "Selects a warp of the block", selectWarp},
    {"lane", "[INDEX]", "Selects a lane of the warp", selectLane},
    {"thread t", "[INDEX | X,Y,Z]", "Selects a thread of the block", selectThread},
    {"launch", "[NUMBER]", "Selects one of the launches that are running", selectLaunch},
    {"backtrace bt where", "[COUNT]", "Lists the thread's frames, inlined ones too", backtrace},
    {"frame f", "[NUMBER]", "Selects a frame", selectFrame},
    {"up", "[COUNT]", "Selects the caller", moveFrame<true>},
    {"down", "[COUNT]", "Selects the callee", moveFrame<false>},
};

}  // namespace

Commands focusCommands() { return kCommands; }

}  // namespace ocelot::debugger
