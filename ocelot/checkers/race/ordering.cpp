#include "ocelot/checkers/race/ordering.h"

#include <algorithm>

#include "ocelot/trace/mbarrier.h"

namespace ocelot::checkers {
namespace {

using hydrazine::SetBits;
using Level = Clock::Level;

bool isWhole(const Warp& warp, LaneMask lanes) { return (warp.alive & ~lanes) == 0; }

template <typename Part>
Part& made(std::unique_ptr<Part>& part) {
  if (!part) part = std::make_unique<Part>();
  return *part;
}

/// One key for every way to write an address.
uint64_t locationOf(const trace::Access& access) {
  return access.space == ir::Space::Shared ? access.address | uint64_t{access.clusterRank} << 32
                                           : access.address;
}

/// Calls `visit(location, lanes)` for each address of some runs.
template <typename Visit>
void forEachLocation(std::span<const Run> runs, Visit visit) {
  for (const Run& run : runs) {
    if (run.isUniform) visit(locationOf(run.first), run.lanes());
    for (const unsigned lane : SetBits{run.isUniform ? 0 : run.lanes()})
      visit(locationOf(run.only(lane).first), laneBit(lane));
  }
}

/// Passes on what all lanes know, and forgets it there.
void gatherLanes(WarpKnowledge& warp, Clock& into) {
  if (!warp.lanes) return;
  for (const Clock& known : warp.lanes->known) into.join(known);
  warp.lanes.reset();
}

/// A program that waits at mbarriers alone never clears its list. It is not likely to wait for a
/// copy in another way once this many have followed it.
void retireSignalled(std::vector<CopyEntry>& copies) {
  constexpr size_t kMostEntries = 64;
  if (copies.size() < kMostEntries) return;
  const auto older = copies.end() - kMostEntries / 2;
  const auto isOver = [](const CopyEntry& entry) { return entry.isSignalled || entry.ticket == 0; };
  copies.erase(copies.begin(), std::find_if_not(copies.begin(), older, isOver));
}

void joinWholeBlock(Block& block) {
  BlockKnowledge& order = block.order;
  order.barrierTime = ++order.time;
  block.interval.restart();
  for (Warp& warp : block.warps) {
    gatherLanes(warp.order, order.known);
    if (!warp.order.known.empty()) order.known.join(std::exchange(warp.order.known, {}));
    if (warp.order.fenced) order.fenced.join(*std::exchange(warp.order.fenced, nullptr));
  }
}

}  // namespace

void Ordering::beginLaunch(const Launch& launch) {
  const auto isPast = [&](const auto& publisher) {
    return launch.order.follows({publisher.first, publisher.second});
  };
  if (!launch.operation->parent && !publishers_.empty() &&
      std::ranges::all_of(publishers_, isPast)) {
    published_ = {};
    publishers_.clear();
  }
}

void Ordering::meet(Block& block, Warp& warp, LaneMask members) {
  const uint32_t now = ++block.order.time;
  if (isWhole(warp, members)) {
    warp.order.meetingTime = now;
    return gatherLanes(warp.order, warp.order.known);
  }
  LaneKnowledge& lanes = made(warp.order.lanes);
  Clock known;
  std::array<uint32_t, kWarpSize> met = {};
  for (const unsigned lane : SetBits{members}) {
    known.join(lanes.known[lane]);
    for (unsigned other = 0; other < kWarpSize; ++other)
      met[other] = std::max(met[other], lanes.met[lane][other]);
    met[lane] = now;
  }
  for (const unsigned lane : SetBits{members}) {
    lanes.known[lane] = known;
    lanes.met[lane] = met;
  }
}

Clock Ordering::release(Block& block, const Warp& warp, LaneMask lanes) {
  const uint32_t now = ++block.order.time;
  const bool together = isWhole(warp, lanes);
  const auto threadKey = [&](unsigned lane) {
    return Clock::key(block.number, Level::Thread, warp.index * kWarpSize + lane);
  };
  Clock own;
  own.raise(Clock::key(block.number, Level::Block), block.order.barrierTime);
  own.raise(Clock::key(block.number, Level::Warp, warp.index),
            together ? now : warp.order.meetingTime);
  Clock clock = block.order.known;
  clock.join(warp.order.known);
  for (const unsigned lane : SetBits{lanes}) {
    if (!together) own.raise(threadKey(lane), now);
    if (!warp.order.lanes) continue;
    clock.join(warp.order.lanes->known[lane]);
    for (const unsigned other : SetBits{together ? 0 : ~lanes})
      own.raise(threadKey(other), warp.order.lanes->met[lane][other]);
  }
  clock.join(own);
  return clock;
}

void Ordering::acquire(Warp& warp, LaneMask lanes, const Clock& clock) {
  if (clock.empty()) return;
  if (isWhole(warp, lanes)) return warp.order.known.join(clock);
  // Neighbouring lanes mostly know the same.
  Clock before;
  Clock after = clock;
  for (const unsigned lane : SetBits{lanes}) {
    Clock& known = made(warp.order.lanes).known[lane];
    if (known != before) {
      after = before = known;
      after.join(clock);
    }
    known = after;
  }
}

void Ordering::arrive(const Cursor& at, uint32_t number) {
  if (at.step->role == Role::BarrierArrive) {
    at.block->order.arrived[number].join(release(*at.block, *at.warp, at.lanes));
  } else if (at.step->role == Role::ClusterArrive) {
    at.block->cluster->order.arrived.join(release(*at.block, *at.warp, at.lanes));
  }
}

void Ordering::complete(Block& block, const trace::BarrierEvent& barrier) {
  if (barrier.number == trace::BarrierEvent::kCluster) {
    block.cluster->order.complete = block.cluster->order.arrived;
    return;
  }
  uint32_t waiting = 0;
  for (const Arrival& arrival : block.arrivals) {
    if (arrival.number == barrier.number && arrival.step->role == Role::Barrier)
      waiting |= 1U << arrival.warp & barrier.warps;
  }
  const auto arrived = block.order.arrived.extract(barrier.number);
  Clock clock = arrived ? arrived.mapped() : Clock();
  const auto takesPart = [&](const Warp& warp) {
    return warp.alive == 0 || (waiting >> warp.index & 1) != 0;
  };
  if (std::ranges::all_of(block.warps, takesPart)) {
    block.order.known.join(clock);
    return joinWholeBlock(block);
  }
  Fenced fenced;
  for (const unsigned index : SetBits{waiting}) {
    Warp& warp = block.warps[index];
    meet(block, warp, kAllLanes);
    clock.join(release(block, warp, kAllLanes));
    if (warp.order.fenced) fenced.join(*warp.order.fenced);
  }
  for (const unsigned index : SetBits{waiting}) {
    block.warps[index].order.known.join(clock);
    made(block.warps[index].order.fenced).join(fenced);
  }
}

void Ordering::passClusterBarrier(const Cursor& at) {
  acquire(*at.warp, at.lanes, at.block->cluster->order.complete);
}

void Ordering::fence(const Cursor& at) {
  Fenced& fenced = made(at.warp->order.fenced);
  const auto scopes = static_cast<size_t>(at.step->scope) + 1;
  for (size_t scope = 0; scope < scopes && at.step->acquires; ++scope) {
    acquire(*at.warp, at.lanes, fenced.observed[scope]);
    acquire(*at.warp, at.lanes, at.block->order.fenced.observed[scope]);
  }
  if (!at.step->releases) return;
  const Clock clock = release(*at.block, *at.warp, at.lanes);
  for (size_t scope = 0; scope < scopes; ++scope) fenced.released[scope].join(clock);
}

template <typename Visit>
void Ordering::forEachScope(const Cursor& at, const trace::Access& access, Visit visit) {
  Cluster& cluster = *at.block->cluster;
  visit(Scope::Block, at.block->order.published);
  if (at.step->scope >= Scope::Cluster && cluster.blocks.size() > 1)
    visit(Scope::Cluster, cluster.order.published);
  if (at.step->scope == Scope::Device && access.space == ir::Space::Global)
    visit(Scope::Device, published_);
}

void Ordering::observe(const Cursor& at, std::span<const Run> runs) {
  if (at.step->results.empty()) return;
  forEachScope(at, runs.front().first, [&](Scope scope, const Published& published) {
    if (published.empty()) return;
    forEachLocation(runs, [&](uint64_t location, LaneMask lanes) {
      const auto found = published.find(location);
      if (found == published.end()) return;
      if (at.step->acquires) return acquire(*at.warp, lanes, found->second);
      made(at.warp->order.fenced).observed[static_cast<size_t>(scope)].join(found->second);
    });
  });
}

/// A block that is slow to leave would otherwise acquire the next arrival of one that was quick,
/// which would hide a missing barrier between the two. The counter's top bit is the parity.
void Ordering::observeGridBarrier(const Cursor& at, const Run& run) {
  PhaseKnowledge& barrier = at.launch->gridBarrier;
  barrier.arrived = published_[run.first.address];
  barrier.update(*reinterpret_cast<const int32_t*>(run.first.address) < 0);
  if (at.step->acquires) return acquire(*at.warp, at.lanes, barrier.complete);
  made(at.warp->order.fenced).observed[static_cast<size_t>(Scope::Device)].join(barrier.complete);
}

bool Ordering::publish(const Cursor& at, std::span<const Run> runs) {
  if (runs.front().first.kind == trace::AccessKind::Read) return false;
  const Clock released = at.step->releases ? release(*at.block, *at.warp, at.lanes) : Clock();
  bool hasPublished = false;
  forEachScope(at, runs.front().first, [&](Scope scope, Published& published) {
    Clock clock = at.block->order.fenced.released[static_cast<size_t>(scope)];
    if (at.warp->order.fenced)
      clock.join(at.warp->order.fenced->released[static_cast<size_t>(scope)]);
    clock.join(released);
    if (clock.empty()) return;
    hasPublished = true;
    forEachLocation(
        runs, [&](uint64_t location, LaneMask /*lanes*/) { published[location].join(clock); });
    if (scope == Scope::Device)
      publishers_[at.launch->order.point.stream] = at.launch->order.point.count;
  });
  return hasPublished;
}

uint32_t Ordering::issueCopy(const Cursor& at) {
  std::vector<CopyEntry>& copies = at.warp->order.copies;
  const CopyEntry* last = copies.empty() ? nullptr : &copies.back();
  if (!at.step->signals && last && last->ticket != 0 && last->lanes == at.lanes &&
      last->isBulk == at.step->isBulk && !last->isSignalled) {
    return last->ticket;
  }
  at.block->order.tickets.emplace_back();
  const auto ticket = static_cast<uint32_t>(at.block->order.tickets.size());
  if (!at.step->signals) copies.push_back({ticket, at.lanes, at.step->isBulk});
  return ticket;
}

void Ordering::commitCopies(const Cursor& at) {
  std::vector<CopyEntry>& copies = at.warp->order.copies;
  if (!copies.empty()) copies.push_back({0, at.lanes, at.step->isBulk});
}

void Ordering::awaitCopies(const Cursor& at) {
  std::vector<CopyEntry>& copies = at.warp->order.copies;
  const auto& operands = at.step->instruction->operands;
  // Entry n: the lanes that have committed at least n groups since the copy in hand.
  const size_t groups =
      operands.empty() ? 0 : std::min<uint64_t>(operands[0].value, copies.size()) + 1;
  boost::container::small_vector<LaneMask, 8> committed(groups + 1);
  committed.front() = at.lanes;
  for (auto entry = copies.rbegin(); entry != copies.rend(); ++entry) {
    if (entry->isBulk != at.step->isBulk) continue;
    if (entry->ticket == 0) {
      for (size_t count = groups; count != 0; --count)
        committed[count] |= committed[count - 1] & entry->lanes;
    } else if (const LaneMask ending = entry->lanes & committed.back(); ending != 0) {
      Ticket& ticket = at.block->order.tickets[entry->ticket - 1];
      ticket = {ticket.ended | ending, ticket.ended == 0 ? at.block->order.time : ticket.time};
    }
    entry->lanes &= ~committed.back();
  }
  std::erase_if(copies, [](const CopyEntry& entry) { return entry.lanes == 0; });
}

PhaseKnowledge& Ordering::mbarrierAt(Block& owner, uint64_t address) {
  PhaseKnowledge& mbarrier = owner.order.mbarriers[address];
  mbarrier.update(trace::mbarrierParity(owner.shared.subspan(address)));
  return mbarrier;
}

void Ordering::touchMbarrier(const Cursor& at, const trace::Access& access, Block& owner,
                             uint32_t ticket) {
  PhaseKnowledge& mbarrier = mbarrierAt(owner, access.address);
  const auto signal = [&](uint32_t ended) {
    mbarrier.arrived.raise(Clock::key(at.block->number, Level::Ticket, ended), 1);
  };
  switch (at.step->role) {
    case Role::MbarrierInit:
      mbarrier = {};
      return;
    case Role::MbarrierWait:
      tested_[access.lane] = {&owner, access.address};
      return;
    case Role::MbarrierArrive:
      // Lanes that arrive together are released as one, where the first of them arrives.
      if (access.lane == at.firstLane() || arrival_.empty())
        arrival_ = release(*at.block, *at.warp, at.lanes);
      return mbarrier.arrived.join(arrival_);
    case Role::AsyncArrive:
      for (CopyEntry& entry : at.warp->order.copies) {
        if (entry.ticket == 0 || entry.isBulk || (entry.lanes & laneBit(access.lane)) == 0)
          continue;
        signal(entry.ticket);
        entry.isSignalled = true;
      }
      return retireSignalled(at.warp->order.copies);
    default:
      return signal(ticket);
  }
}

void Ordering::passMbarrier(const Cursor& at) {
  const ir::Operand& result = at.step->instruction->operands.front();
  LaneMask passing = 0;
  for (const unsigned lane : SetBits{result.isRegister() ? at.lanes : 0}) {
    if (tested_[lane].first && valueOf(*at.event, result, lane) != 0) passing |= laneBit(lane);
  }
  while (passing != 0) {
    const auto tested = tested_[std::countr_zero(passing)];
    LaneMask lanes = 0;
    for (const unsigned lane : SetBits{passing})
      lanes |= tested_[lane] == tested ? laneBit(lane) : 0;
    acquire(*at.warp, lanes, mbarrierAt(*tested.first, tested.second).complete);
    passing &= ~lanes;
  }
  tested_ = {};
}

}  // namespace ocelot::checkers
