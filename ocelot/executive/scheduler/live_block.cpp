#include "ocelot/executive/scheduler/live_block.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/executive/layout.h"
#include "ocelot/ir/printer.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

using hydrazine::roundUp;
using State = Strand::State;

/// A loop that waits for another block need not look like polling: one thread reads a flag, and
/// a barrier tells the others. So a block gives up its worker after this many barriers.
constexpr unsigned kTurnsPerSlice = 2048;

/// A polling strand first lets other warps run. Only if that does not help are its lanes parted
/// from those that wait for them to reconverge, which may rely on running in lock step.
constexpr unsigned kPollsBeforeSplit = 4;

/// A routine counts its polling turns afresh after each call, so calls count as turns too.
constexpr unsigned kCallsPerPoll = 64;

/// Our frames hold the arguments that a GPU passes in registers, so they need more stack.
constexpr uint32_t kStackScale = 4;
constexpr uint32_t kStackMargin = 256;

trace::BlockEvent eventFor(const Block& block, std::span<const Group> groups) {
  return {coordinatesOf(block.index),
          block.clusterRank,
          {block.shared, block.sharedBytes},
          {groups.front().local, groups.size() * block.localBytes * kWarpSize},
          block.localBytes};
}

}  // namespace

void LiveBlock::configure(const Launch& launch, Executable& executable, const std::byte* parameters,
                          std::span<Block* const> cluster, uint32_t rank) {
  const Kernel& kernel = *launch.kernel;
  callees_.reset(executable);
  entry_ = &executable.entry();
  usesStack_ = kernel.usesStack();
  const uint32_t localBytes = std::max(kernel.localBytes(), entry_->function->frameBytes) +
                              kStackMargin + (usesStack_ ? kStackScale * launch.stackBytes : 0);
  block_ = {
      .launch = &launch,
      .parameters = parameters,
      .sharedBytes = sharedBytesFor(launch),
      .localBytes = roundUp(localBytes, 16),
      .shape = launch.block,
      .grid = launch.grid,
      .clusterRank = rank,
      .cluster = cluster,
  };
  shared_.reserve(block_.sharedBytes + size_t{2} * kSharedSlack);
  block_.shared = shared_.data() + kSharedSlack;
  layOutGroups(executable.grouping());
  frames_.reserve(groups_.size() * entry_->frameBytes);

  const size_t groupLocalBytes = size_t{block_.localBytes} * kWarpSize;
  local_.reserve(groups_.size() * groupLocalBytes + kAllocationSlack);
  for (size_t i = 0; i < groups_.size(); ++i)
    groups_[i].local = local_.data() + i * groupLocalBytes;
  // What a faulty kernel finds in uninitialised memory must not depend on earlier launches.
  if (!launch.observers.empty()) {
    for (hydrazine::ScratchMemory* memory : {&frames_, &local_}) memory->clear();
  }
}

void LiveBlock::layOutGroups(Grouping grouping) {
  const auto threads = static_cast<uint32_t>(block_.shape.count());
  const uint32_t row = grouping.byRow ? block_.shape.x : threads;
  groups_.clear();
  for (uint32_t start = 0; start < threads; start += row) {
    for (uint32_t offset = 0; offset < row; offset += grouping.lanes) {
      const unsigned lanes = std::min(grouping.lanes, row - offset);
      groups_.push_back({.block = &block_,
                         .firstThread = start + offset,
                         .tid = block_.shape.at(start + offset),
                         .lanes = static_cast<LaneMask>(hydrazine::lowBits(lanes))});
    }
  }
}

Frame& LiveBlock::homeFrame(size_t group) const {
  return *reinterpret_cast<Frame*>(frames_.data() + group * entry_->frameBytes);
}

void LiveBlock::start(Dim3 index) {
  block_.index = index;
  point_ = kEntryPoint;
  if (block_.launch->seed) shuffle_ = {*block_.launch, 1 + block_.grid.indexOf(index)};
  if (!warps_.empty()) {
    warps_.clear();
    barriers_ = {};
  }
  if (usesStack_) {
    for (Group& group : groups_) std::ranges::fill(group.stackTop, entry_->function->frameBytes);
  }
  if (!block_.launch->observers.empty()) {
    std::memset(block_.shared, 0, block_.sharedBytes);
    trace::notify(block_.launch->observers, &trace::Observer::blockBegin,
                  eventFor(block_, groups_));
  }
}

void LiveBlock::finish() {
  point_ = kFinished;
  if (block_.launch->observers.empty()) return;
  trace::notify(block_.launch->observers, &trace::Observer::blockEnd, eventFor(block_, groups_));
}

Pause LiveBlock::advance() {
  try {
    for (unsigned turns = 0; turns < kTurnsPerSlice; ++turns) {
      if (point_ == kFinished) return Pause::Finished;
      if (point_ != kScattered) {
        runInStep(turns);
      } else if (runRound()) {
        gather();
      } else {
        const auto isReady = [](const Warp& warp) {
          return std::ranges::any_of(
              warp.strands, [](const auto& strand) { return strand->state == State::Ready; });
        };
        return std::ranges::any_of(warps_, isReady) ? Pause::Polling : Pause::Blocked;
      }
    }
    return Pause::Preempted;
  } catch (const Fault& fault) {
    const Dim3 index = block_.index;
    throw Fault(fault.kind(),
                fmt::format("block ({},{},{}): {}", index.x, index.y, index.z, fault.what()));
  }
}

void LiveBlock::runInStep(unsigned& turns) {
  for (; turns < kTurnsPerSlice; ++turns) {
    point_ = block_.launch->seed ? runShuffled() : entry_->run(groups_, frames_.data(), point_);
    if (point_ == kFinished) return finish();
    if (point_ == kScattered) return scatter();
    const Point& point = entry_->points[point_];
    if (point.kind != Point::Kind::Barrier || !isPlainBarrier(*point.instruction)) return scatter();
    if (!block_.launch->observers.empty()) announceBarrier(block_, 0);
  }
}

/// Like `Routine::run`, for the emulator alone.
PointId LiveBlock::runShuffled() {
  PointId common = kFinished;
  for (const uint32_t index : shuffle_.next(groups_.size())) {
    const PointId point =
        entry_->run({&groups_[index], 1}, reinterpret_cast<std::byte*>(&homeFrame(index)), point_);
    if (point != kFinished) common = common == kFinished || common == point ? point : kScattered;
  }
  return common;
}

void LiveBlock::scatter() {
  point_ = kScattered;
  warps_.resize(groups_.size());
  for (size_t i = 0; i < groups_.size(); ++i) {
    Warp& warp = warps_[i];
    Frame& frame = homeFrame(i);
    warp.group = &groups_[i];
    warp.strands.clear();
    warp.alive = frame.point == kFinished ? 0 : frame.alive;
    if (warp.alive == 0) continue;
    warp.strands.push_back(std::make_unique<Strand>(groups_[i], *entry_, frame));
    attend(warp, *warp.strands.front());
  }
  for (size_t i = 0; i < warps_.size(); ++i) settle(i);
  gather();
}

/// Ends the block, or puts it back in step, if its strands allow.
void LiveBlock::gather() {
  PointId common = kFinished;
  for (const Warp& warp : warps_) {
    if (warp.alive == 0) continue;
    const Strand& strand = *warp.strands.front();
    const PointId point = strand.frame().point;
    if (strand.state != State::Ready || !strand.isInKernelFrame() ||
        strand.active() != warp.alive || warp.arrivedInCluster != 0 ||
        strand.point().kind != Point::Kind::Barrier || (common != kFinished && common != point)) {
      return;
    }
    common = point;
  }
  if (common == kFinished) return finish();
  if (barriers_.hasArrivals()) return;

  for (size_t i = 0; i < warps_.size(); ++i) {
    Frame& home = homeFrame(i);
    if (warps_[i].alive == 0) {
      home.point = kFinished;
      continue;
    }
    const Frame& frame = warps_[i].strands.front()->frame();
    if (&frame != &home) std::memcpy(&home, &frame, entry_->frameBytes);
    home.alive = warps_[i].alive;
  }
  point_ = common;
}

/// Gives each ready strand a turn. Returns false if they did nothing but poll.
bool LiveBlock::runRound() {
  bool progress = false;
  const std::vector<uint32_t>* order =
      block_.launch->seed ? &shuffle_.next(warps_.size()) : nullptr;
  for (size_t turn = 0; turn < warps_.size(); ++turn) {
    const size_t index = order ? (*order)[turn] : turn;
    Warp& warp = warps_[index];
    // NOLINTNEXTLINE(modernize-loop-convert): splitting appends strands.
    for (size_t i = 0; i < warp.strands.size(); ++i) {
      if (warp.strands[i]->state == State::Ready) progress |= runStrand(warp, *warp.strands[i]);
    }
    settle(index);
  }
  return progress;
}

bool LiveBlock::runStrand(Warp& warp, Strand& strand) {
  while (true) {
    const unsigned polls = strand.polls;
    const bool progress = !strand.step(callees_, warp.alive) || attend(warp, strand);
    if (strand.state != State::Ready || strand.polls != polls) return progress;
  }
}

/// Deals with the point where a strand has just stopped. Returns false if it merely polls.
bool LiveBlock::attend(Warp& warp, Strand& strand) {
  switch (strand.point().kind) {
    case Point::Kind::Barrier:
      warp.isolate(strand);
      if (!strand.instruction().operands.empty()) {
        strand.barrier = Barriers::numberFor(strand);
        strand.state = State::AtBarrier;
      } else if (strand.instruction().has("arrive")) {
        warp.arrivedInCluster |= strand.active();
      } else if ((warp.arrivedInCluster & strand.active()) != 0) {
        strand.state = State::AtClusterBarrier;
      }
      return true;
    case Point::Kind::Collective:
      warp.isolate(strand);
      strand.state = State::AtCollective;
      return true;
    case Point::Kind::Call:
      strand.beginCall();
      if (!strand.routine().canPoll() || ++strand.calls % kCallsPerPoll != 0) return true;
      [[fallthrough]];
    default:
      ++strand.polls;
      if (strand.lanes() == strand.active()) return false;
      if (strand.polls >= kPollsBeforeSplit) warp.isolate(strand);
      return true;
  }
}

/// Releases whatever was waiting for the last arrivals and exits in a warp.
void LiveBlock::settle(size_t warp) {
  warps_[warp].meet();
  barriers_.update(warps_, warp);
  std::erase_if(warps_[warp].strands,
                [](const auto& strand) { return strand->state == State::Finished; });
}

bool LiveBlock::hasArrivedInCluster() const {
  if (point_ != kScattered) return point_ == kFinished;
  return std::ranges::all_of(
      warps_, [](const Warp& warp) { return (warp.alive & ~warp.arrivedInCluster) == 0; });
}

void LiveBlock::releaseClusterBarrier() {
  if (point_ != kScattered) return;
  announceBarrier(block_, trace::BarrierEvent::kCluster);
  for (Warp& warp : warps_) {
    warp.arrivedInCluster = 0;
    std::vector<Strand*> released;
    for (const auto& strand : warp.strands) {
      if (strand->state == State::AtClusterBarrier) released.push_back(strand.get());
    }
    warp.release(released);
  }
}

std::string LiveBlock::describeWaits() const {
  std::string text;
  if (point_ != kScattered) return text;
  const Dim3 index = block_.index;
  for (const Warp& warp : warps_) {
    const uint32_t first = warp.group->firstThread;
    for (const auto& strand : warp.strands) {
      if (strand->state == State::Finished) continue;
      const ir::Instruction* instruction = strand->point().instruction;
      if (!instruction) continue;
      const std::string what = strand->state == State::Ready
                                   ? std::string("polls")
                                   : fmt::format("waits in {}", instruction->mnemonic->text);
      text += fmt::format("\n  block ({},{},{}) warp {} lanes {:#010x} {} at {}", index.x, index.y,
                          index.z, first / kWarpSize, strand->active() << first % kWarpSize, what,
                          ir::describePosition(block_.launch->kernel->module(), *instruction));
    }
  }
  return text;
}

}  // namespace ocelot::executive
