#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "hydrazine/text.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/lane_table.h"
#include "ocelot/debugger/words.h"

namespace ocelot::debugger {
namespace {

constexpr uint64_t kElementsInSummary = 8;

char markIf(bool isSelected) { return isSelected ? '*' : ' '; }

void breakpoints(Session& session, std::string_view /*arguments*/) {
  if (session.breakpoints.empty()) session.console.say("No breakpoints or watchpoints.");
  for (const auto& [number, each] : session.breakpoints) {
    std::string text =
        fmt::format("{}; hit {}", each.describe(number), hydrazine::counted(each.hits, "time"));
    if (each.ignored != 0) text += fmt::format("; ignores {} more", each.ignored);
    session.console.say(each.isEnabled ? text : text + "; disabled");
  }
}

void registers(Session& session, std::string_view arguments) {
  const LaneMask lanes = session.lanesInFrame();
  std::vector<std::optional<Scope>> scopes(kWarpSize);
  for (const unsigned lane : hydrazine::SetBits{lanes}) scopes[lane].emplace(session.scope(lane));
  const auto show = [&](const std::string& name) {
    session.console.say(tabulateLanes(name, lanes, [&](unsigned lane) {
      return scopes[lane]->text(scopes[lane]->lookUp(name));
    }));
  };
  if (!arguments.empty()) {
    while (!arguments.empty()) {
      const std::string name(takeWord(arguments));
      show(name.find_first_of("%$") == 0 ? name : '$' + name);
    }
    return;
  }
  const auto& declared = session.frame().function->registers;
  bool isAnySet = false;
  for (ir::RegisterId id = 0; id < declared.size(); ++id) {
    const auto isSet = [id](const auto& scope) { return scope && scope->readRegister(id); };
    if (std::ranges::none_of(scopes, isSet)) continue;
    show(declared[id].name);
    isAnySet = true;
  }
  if (!isAnySet) session.console.say("No register has been set yet.");
}

template <std::vector<NamedValue> (Scope::*kList)() const>
void values(Session& session, std::string_view /*arguments*/) {
  const Scope scope = session.scope();
  const std::vector<NamedValue> all = (scope.*kList)();
  if (all.empty()) session.console.say("There are none here.");
  for (auto [name, value] : all) {
    const uint64_t count = value.count.value_or(0);
    if (value.count) {
      name +=
          fmt::format(" ({}[{}] at {})", value.type.name(), count, describeAddress(*value.address));
      value.count = std::min(count, kElementsInSummary);
    }
    session.console.say(
        fmt::format("{} = {}{}", name, scope.text(value), count > kElementsInSummary ? "..." : ""));
  }
}

std::string describeState(const Thread& thread) {
  if (thread.state() == Thread::State::Exited) return "exited";
  if (thread.state() == Thread::State::NotStarted) return "not started";
  const Frame frame = thread.stack().front();
  const bool atBarrier = frame.instruction->does(ir::Synchronises);
  return fmt::format(
      "{}{}{}", describe(frame),
      frame.source.line != 0 ? fmt::format(", PTX line {}", frame.instruction->line) : "",
      atBarrier ? ", at a barrier" : "");
}

/// One line for each set of lanes that are at the same place.
void showWarp(Session& session, const Thread& origin) {
  std::vector<std::pair<std::string, LaneMask>> parts;
  for (const unsigned lane : hydrazine::SetBits{origin.launch->lanesOf(origin.warpIndex())}) {
    const std::string state = describeState(origin.inLane(lane));
    auto part = std::ranges::find_if(parts, [&](const auto& each) { return each.first == state; });
    if (part == parts.end()) part = parts.emplace(part, state, 0);
    part->second |= laneBit(lane);
  }
  for (const auto& [state, lanes] : parts) {
    session.console.say(fmt::format("{} warp {}, lanes {}: {}",
                                    markIf(Lanes{origin, lanes}.contains(*session.focus)),
                                    origin.warpIndex(), describeLanes(lanes), state));
  }
}

void lanes(Session& session, std::string_view /*arguments*/) {
  showWarp(session, session.thread());
}

void warps(Session& session, std::string_view /*arguments*/) {
  const Thread& selected = session.thread();
  for (uint32_t warp = 0; warp < selected.launch->warpsPerBlock(); ++warp) {
    showWarp(session, {selected.launch, selected.block, warp * kWarpSize});
  }
}

void blocks(Session& session, std::string_view /*arguments*/) {
  const Launch& launch = *session.thread().launch;
  for (const auto& [index, block] : launch.blocks) {
    int threads = 0;
    for (const Warp& warp : block.warps) threads += std::popcount(warp.liveLanes());
    session.console.say(fmt::format("{} block {}: {} of its threads left",
                                    markIf(index == session.focus->block),
                                    describe(block.event.index), threads));
  }
  const uint64_t started = std::count(launch.started.begin(), launch.started.end(), true);
  session.console.say(fmt::format("{} ended, {} live, {} not started",
                                  started - launch.blocks.size(), launch.blocks.size(),
                                  volumeOf(launch.gridSize) - started));
}

void launches(Session& session, std::string_view /*arguments*/) {
  if (session.launches.empty()) session.console.say("No kernel is running.");
  for (const Launch& launch : session.launches) {
    session.console.say(fmt::format(
        "{} {}", markIf(session.focus && session.focus->launch == &launch), describe(launch)));
  }
}

void allocations(Session& session, std::string_view /*arguments*/) {
  static constexpr std::array kKinds = {"device",   "pinned", "managed", "registered",
                                        "variable", "heap",   "mapped",  "internal"};
  if (session.memory.allocations().empty()) session.console.say("Nothing is allocated.");
  for (const auto& [address, each] : session.memory.allocations()) {
    session.console.say(fmt::format("{}: {} bytes, {}{}{}", describeAddress(address), each.bytes,
                                    kKinds.at(static_cast<size_t>(each.kind)),
                                    each.name.empty() ? "" : " ", trace::demangle(each.name)));
  }
}

constexpr Command kTopics[] = {
    {"breakpoints b watchpoints", "", "Breakpoints and watchpoints", breakpoints},
    {"registers r", "[NAME...]", "The registers that have been set, or those named, in all lanes",
     registers},
    {"args parameters", "", "The parameters of the kernel, or of the function that was called",
     values<&Scope::parameters>},
    {"variables locals", "", "Variables in shared, local, constant and global memory",
     values<&Scope::variables>},
    {"lanes", "", "Where the lanes of the warp are", lanes},
    {"warps threads", "", "The same for every warp of the block", warps},
    {"blocks", "", "The blocks that are live", blocks},
    {"launches kernels", "", "The launches that are running", launches},
    {"allocations", "", "Global memory, by address", allocations},
};

}  // namespace

Commands infoTopics() { return kTopics; }

}  // namespace ocelot::debugger
