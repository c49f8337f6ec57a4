#include "ocelot/debugger/debugger.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <utility>

#include "hydrazine/text.h"
#include "ocelot/debugger/commands/command.h"
#include "ocelot/debugger/host_gate.h"
#include "ocelot/debugger/interrupts.h"
#include "ocelot/debugger/watched_accesses.h"

namespace ocelot::debugger {
namespace {

using interrupts::Activity;
using State = Session::State;
using trace::AccessKind;

/// As for a mistake in the command line.
constexpr int kBadCommandStatus = 2;

/// A launch, and the host thread that is running it.
struct Run {
  std::thread::id host;
  Launch* launch = nullptr;
  /// Those of its latest event.
  Lanes lanes;
  WatchedAccesses watched;

  Thread firstThread() const {
    return lanes.origin.inLane(lanes.mask == 0 ? 0 : std::countr_zero(lanes.mask));
  }
};

/// The thread that a fault's message names, or else one that is likely to have caused it.
Thread culpritOf(const Run& run, const std::string& message) {
  Thread thread = run.firstThread();
  Coordinates index = {};
  const size_t at = message.find("thread (");
  if (at != message.npos &&
      std::sscanf(&message[at], "thread (%u,%u,%u)", &index[0], &index[1], &index[2]) == 3) {
    thread.index =
        std::min(linearIndex(index, run.launch->blockSize), volumeOf(run.launch->blockSize) - 1);
  }
  for (Thread other{run.launch, thread.block};
       thread.state() != Thread::State::Live && other.index < volumeOf(run.launch->blockSize);
       ++other.index) {
    if (other.state() == Thread::State::Live) return other;
  }
  return thread;
}

Thread culpritOf(const Run& run, const trace::FindingEvent& finding) {
  Launch& launch = *run.launch;
  const uint64_t block = linearIndex(finding.block, launch.gridSize);
  const uint64_t index = linearIndex(finding.thread, launch.blockSize);
  if (!finding.hasThread || block >= volumeOf(launch.gridSize) ||
      index >= volumeOf(launch.blockSize)) {
    return run.firstThread();
  }
  return {&launch, block, static_cast<uint32_t>(index)};
}

/// Every hook takes one lock, and the prompt runs with it held. So while one launch is stopped, all
/// are, and so is any host thread that calls CUDA.
class Debugger final : public trace::Observer {
 public:
  explicit Debugger(const Settings& settings) : settings_(settings), session_(settings) {
    if (settings.stopsInEveryKernel) session_.add({EveryKernel{}});
    if (!settings.kernel.empty()) session_.add({FunctionName(settings.kernel)});
    if (session_.console.hasTerminal()) interrupts::capture();
  }

  bool looksInside(const trace::LaunchEvent& /*launch*/) override { return attach().owns_lock(); }

  void launchBegin(const trace::LaunchEvent& event) override {
    const auto lock = attach();
    if (!lock) return;
    Launch& launch = session_.launches.emplace_back(event);
    runs_.push_back({std::this_thread::get_id(), &launch, {{&launch}}});
    const bool isFirst = session_.module == nullptr;
    session_.module = launch.module;
    session_.kernel = launch.kernel;
    interrupts::setActivity(Activity::Kernel);
    if (!isFirst || !settings_.promptsFirst) return;
    session_.focusOn(Thread{&launch});
    session_.console.say(fmt::format(
        "Stopped before the first kernel. 'help' lists the commands.\n{}", describe(launch)));
    prompt();
  }

  void launchEnd(const trace::LaunchEvent& event) override {
    const std::lock_guard lock(mutex_);
    gate_.end(event.order.command);
    const auto run = findRun();
    if (session_.state == State::Detached || run == runs_.end()) return;
    session_.endLaunch(*run->launch);
    runs_.erase(run);
    if (runs_.empty()) interrupts::setActivity(Activity::Host);
  }

  void blockBegin(const trace::BlockEvent& block) override {
    if (const auto lock = attach()) findRun()->launch->beginBlock(block);
  }

  void blockEnd(const trace::BlockEvent& block) override {
    const auto lock = attach();
    if (!lock) return;
    Launch& launch = *findRun()->launch;
    const uint64_t index = linearIndex(block.index, launch.gridSize);
    session_.dropWatches("its block has ended", [&](const Place& place) {
      return place.owner.launch == &launch && place.owner.block == index &&
             spaceOf(place.address) != ir::Space::Param;
    });
    launch.blocks.erase(index);
  }

  void beforeInstruction(const trace::InstructionEvent& event) override {
    const auto lock = attach();
    if (!lock) return;
    Run& run = *findRun();
    Warp& warp = enter(run, event);
    std::vector<std::pair<unsigned, Arrival>> arrivals;
    for (const auto& [number, breakpoint] : session_.breakpoints) {
      const Arrival arrival = arrivalAt(breakpoint, *run.launch->module, warp, event);
      if (arrival.lanes != 0) arrivals.emplace_back(number, arrival);
    }
    warp.arrive(*run.launch->module, event);

    std::optional<Stop> found;
    for (const auto& [number, arrival] : arrivals) {
      auto hit = hitInCode(run, number, arrival);
      if (!found) found = std::move(hit);
    }
    if (!found) found = otherReasonToStop(run);
    if (found) stop(*found);
  }

  void memoryAccess(const trace::InstructionEvent& event,
                    std::span<const trace::Access> accesses) override {
    const auto lock = attach();
    if (!lock || !session_.hasWatches()) return;
    Run& run = *findRun();
    enter(run, event);
    for (const trace::Access& access : accesses) {
      run.watched.note(session_, Place::of(access, run.lanes.origin.inLane(access.lane)),
                       access.bytes, access.kind, laneBit(access.lane));
    }
  }

  void afterInstruction(const trace::InstructionEvent& event) override {
    const auto lock = attach();
    if (!lock) return;
    Run& run = *findRun();
    Warp& warp = enter(run, event);
    const std::string doer = run.watched.isEmpty() ? "" : describe(run.firstThread().stack().at(0));
    warp.complete(*run.launch->module, event);
    if (!run.watched.isEmpty()) {
      if (const auto hit = run.watched.settle(session_, run.lanes.origin, doer)) return stop(*hit);
    }
    const std::optional<Stepper>& stepper = session_.stepper;
    if (stepper && run.lanes.contains(stepper->thread()) &&
        stepper->thread().state() == Thread::State::Exited) {
      stop({"The thread has exited", stepper->thread()});
    }
  }

  bool takesBreakpoint() override {
    const auto lock = attach();
    if (lock) stop({"Breakpoint instruction", findRun()->firstThread()});
    return lock.owns_lock();
  }

  void faulted(const trace::FaultEvent& fault) override {
    const auto lock = attach();
    if (!lock) return;
    const std::string message(fault.message);
    stop({"Fault: " + message, culpritOf(*findRun(), message), 0, true});
  }

  void found(const trace::FindingEvent& finding) override {
    const auto lock = attach();
    if (!lock) return;
    std::optional<Lanes> lanes;
    if (const auto run = findRun(); run != runs_.end()) {
      const Thread thread = culpritOf(*run, finding);
      lanes = {thread.inLane(0), laneBit(thread.lane())};
    }
    const auto hit = [&](unsigned number, const Breakpoint& breakpoint) -> std::optional<Stop> {
      const auto* any = std::get_if<AnyFinding>(&breakpoint.target);
      return any && (any->check.empty() || any->check == finding.check)
                 ? session_.hit(number, lanes)
                 : std::nullopt;
    };
    for (const auto& [number, breakpoint] : session_.breakpoints) {
      if (auto found = hit(number, breakpoint)) {
        found->reason += fmt::format(": {} finding: {}", finding.check, finding.message);
        found->showsInstruction = true;
        return stop(*found);
      }
    }
  }

  void allocated(const trace::AllocationEvent& allocation) override {
    if (const auto lock = attach()) session_.memory.add(allocation);
  }

  void freed(const trace::AllocationEvent& allocation) override {
    const auto lock = attach();
    if (!lock) return;
    session_.memory.remove(allocation);
    session_.dropWatches("its memory has been freed", [&](const Place& place) {
      return place.address - allocation.address < allocation.bytes;
    });
  }

  void copied(const trace::CopyEvent& copy) override {
    const auto lock = attach();
    if (!lock || !session_.hasWatches()) return;
    WatchedAccesses& watched = copies_[std::this_thread::get_id()];
    for (uint64_t row = 0; row < copy.rows; ++row) {
      watched.note(session_, {copy.destination + row * copy.destinationPitch}, copy.bytes,
                   AccessKind::Write, 0);
      if (copy.source == 0) continue;
      watched.note(session_, {copy.source + row * copy.sourcePitch}, copy.bytes, AccessKind::Read,
                   0);
    }
  }

  void copyEnd(const trace::CopyEvent& copy) override {
    const auto lock = attach();
    if (!lock) return;
    const auto own = copies_.extract(std::this_thread::get_id());
    if (!own) return;
    if (const auto hit =
            own.mapped().settle(session_, std::nullopt, copy.source == 0 ? "a fill" : "a copy"))
      stop(*hit);
  }

  void submitted(const trace::SubmissionEvent& submission) override {
    const auto lock = attach();
    if (lock && submission.isLaunch) gate_.submit(submission.command);
  }

  void apiCallEnd(std::string_view /*function*/) override {
    if (auto lock = attach()) gate_.awaitSubmitted(lock);
  }

  void moduleUnloaded(const std::shared_ptr<const ir::Module>& module) override {
    const auto lock = attach();
    if (!lock) return;
    if (module.get() == session_.module) unloaded_ = module;
    std::erase_if(session_.breakpoints, [&](const auto& entry) {
      const auto* at = std::get_if<PtxLine>(&entry.second.target);
      return at != nullptr && at->module == module.get();
    });
  }

  int processExit(int status) override {
    const std::lock_guard lock(mutex_);
    Console& console = session_.console;
    if (settings_.promptsFirst && session_.state != State::Detached) {
      // What the program has printed comes before our last word.
      static_cast<void>(std::fflush(stdout));
      console.say(fmt::format("[The program has exited with status {}{}]", status,
                              session_.module == nullptr ? ", and launched no kernel" : ""));
      if (const size_t left = console.scriptedCommands(); left != 0) {
        console.say(
            fmt::format("[{} scripted command{} not run]", left, left == 1 ? " was" : "s were"));
      }
    }
    session_.state = State::Detached;
    return status == 0 && settings_.batch && console.hasComplained() ? kBadCommandStatus : status;
  }

 private:
  /// The lock is not held if the debugger has been detached.
  std::unique_lock<std::mutex> attach() {
    std::unique_lock lock(mutex_);
    if (session_.state == State::Detached) lock.unlock();
    return lock;
  }

  /// The innermost launch of the calling thread, since a child may run inside its parent.
  std::list<Run>::iterator findRun() {
    const auto found =
        std::ranges::find(runs_.rbegin(), runs_.rend(), std::this_thread::get_id(), &Run::host);
    return found == runs_.rend() ? runs_.end() : std::prev(found.base());
  }

  static Warp& enter(Run& run, const trace::InstructionEvent& event) {
    const uint64_t block = linearIndex(event.block, run.launch->gridSize);
    run.lanes = {{run.launch, block, event.warp * kWarpSize}, event.active};
    return run.launch->blocks.at(block).warps.at(event.warp);
  }

  std::optional<Stop> hitInCode(const Run& run, unsigned number, const Arrival& arrival) {
    std::vector<unsigned>& spent = run.launch->spentBreakpoints;
    if (arrival.startsKernel && std::ranges::count(spent, number) != 0) return std::nullopt;
    const Lanes lanes{run.lanes.origin, arrival.lanes};
    const std::optional<Stepper>& stepper = session_.stepper;
    if (stepper && stepper->thread().launch == run.launch &&
        !lanes.origin.sharesWarpWith(stepper->thread())) {
      if (session_.applies(number, lanes)) ++passed_[number];
      return std::nullopt;
    }
    if (arrival.startsKernel && session_.applies(number, lanes)) spent.push_back(number);
    auto hit = session_.hit(number, lanes);
    if (hit) hit->hiddenFrames = arrival.innerFrames;
    return hit;
  }

  std::optional<Stop> otherReasonToStop(const Run& run) {
    if (interrupts::isPending() && interrupts::take())
      return Stop{"\nInterrupted", run.firstThread()};
    if (session_.stopsAnywhere) return Stop{"", run.firstThread()};
    std::optional<Stepper>& stepper = session_.stepper;
    if (!stepper || !run.lanes.contains(stepper->thread())) return std::nullopt;
    const auto hidden = stepper->arrive();
    if (!hidden) return std::nullopt;
    return Stop{"", stepper->thread(), *hidden, stepper->goesByInstruction()};
  }

  void stop(const Stop& stop) {
    for (const auto& [number, count] : std::exchange(passed_, {})) {
      session_.console.say(fmt::format("[Other warps have passed breakpoint {}, {}]", number,
                                       hydrazine::counted(count, "time")));
    }
    session_.announce(stop);
    prompt();
  }

  void prompt() {
    Console& console = session_.console;
    gate_.noteStop();
    interrupts::setActivity(Activity::Prompt);
    if (console.hasTerminal()) interrupts::capture();
    session_.state = State::Stopped;
    while (session_.state == State::Stopped) {
      if (const auto line = console.nextCommand()) {
        execute(session_, *line);
      } else if (console.isInteractive()) {
        console.say("quit");
        quit(0);
      } else {
        if (!settings_.batch)
          console.say("[No terminal to take commands from; the program runs on]");
        session_.state = State::Detached;
      }
    }
    interrupts::setActivity(runs_.empty() ? Activity::Host : Activity::Kernel);
    if (session_.state == State::Detached) interrupts::release();
  }

  Settings settings_;
  std::mutex mutex_;
  Session session_;
  std::list<Run> runs_;
  /// By the thread that is copying.
  std::map<std::thread::id, WatchedAccesses> copies_;
  HostGate gate_;
  /// How often each breakpoint has been passed during the current step.
  std::map<unsigned, uint64_t> passed_;
  /// Keeps `Session::module` valid.
  std::shared_ptr<const ir::Module> unloaded_;
};

}  // namespace

std::shared_ptr<trace::Observer> createDebugger(const Settings& settings) {
  return std::make_shared<Debugger>(settings);
}

}  // namespace ocelot::debugger
