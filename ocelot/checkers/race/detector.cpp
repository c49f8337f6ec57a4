#include "ocelot/checkers/race/detector.h"

#include <algorithm>

#include "ocelot/checkers/race/race_report.h"
#include "ocelot/checkers/race/read_only.h"
#include "ocelot/checkers/race/viewpoint.h"

namespace ocelot::checkers {
namespace {

using hydrazine::SetBits;
using Mode = Record::Mode;

Mode modeOf(const Step& step, trace::AccessKind kind) {
  if (kind == trace::AccessKind::Atomic)
    return step.role == Role::MbarrierWait ? Mode::AtomicRead : Mode::AtomicWrite;
  // Threads may still be on their way out of an mbarrier when it is invalidated.
  const bool isAtomic = step.strength == Strength::Atomic || step.role == Role::MbarrierArrive;
  if (kind == trace::AccessKind::Read) return isAtomic ? Mode::AtomicRead : Mode::Read;
  return isAtomic ? Mode::AtomicWrite : Mode::Write;
}

/// How far apart two accesses are: 1 within a warp, 2 within a block, and otherwise 3.
unsigned distance(const Record& a, const Record& b) {
  return a.block != b.block ? 3 : a.warp != b.warp ? 2 : 1;
}

std::byte storedByte(const Cursor& at, unsigned lane, uint64_t index) {
  const ir::Instruction& store = *at.step->instruction;
  const unsigned elementBytes = ir::bytesOf(store.type());
  const ir::Operand& source = store.operands[1 + index / elementBytes];
  const uint64_t byte = index % elementBytes;
  const uint64_t word = source.isRegister()
                            ? at.event->registers->read(source.id, lane, byte / sizeof word)
                            : source.value;
  return static_cast<std::byte>(word >> 8 * (byte % sizeof word));
}

/// A new access to a range of bytes, by some lanes or by a copy.
class Probe {
 public:
  Probe(Model& model, const Cursor& at, const Record& record, const Target& target,
        std::span<const trace::Access> accesses)
      : model_(model),
        view_(model, at),
        operation_(*at.launch->operation),
        target_(target),
        record_(record),
        keepsEveryAccess_(record_.mode != Mode::Read || record_.isAsynchronous() ||
                          view_.hasAcquired()),
        at_(&at),
        accesses_(accesses) {}

  Probe(Model& model, Activity& activity, const trace::CopyEvent& copy, const CopiedRange& range)
      : model_(model),
        view_(model, activity),
        operation_(*activity.operation),
        target_{&range.object, &range.object.shadow, range.address - range.object.address},
        bytes_(range.bytes),
        record_{.block = activity.operation->firstBlock,
                .mode = range.isWritten ? Mode::Write : Mode::Read},
        copy_(&copy),
        source_(range.source) {}

  void apply(const Run& run) {
    aim(run);
    // Lanes that write to the same address race with each other.
    if (run.isUniform ? run.count == 1 || record_.mode != Mode::Write : skew()) return apply();
    for (const unsigned lane : SetBits{run.lanes()}) {
      const Run single = run.only(lane);
      aim(single);
      apply();
    }
  }

  /// Adds an earlier access of the block, which is known to have had no rival.
  void catchUp(const BarrierInterval::Entry& entry) {
    isLate_ = keepsEveryAccess_ = true;
    record_ = entry.record;
    view_.moveTo(entry.record.warp, entry.warpTime);
    const auto lane = static_cast<uint8_t>(entry.record.lane);
    apply({{.address = entry.address, .bytes = entry.bytes, .lane = lane},
           entry.count,
           entry.isUniform});
  }

  void apply() {
    const uint64_t end = target_.offset + bytes_;
    for (uint64_t offset = target_.offset; offset < end;
         offset = lineStart_ + HistoryLine::kBytes) {
      lineStart_ = offset / HistoryLine::kBytes * HistoryLine::kBytes;
      HistoryLine& line = target_.shadow->history.lineAt(offset);
      const auto to =
          static_cast<unsigned>(std::min<uint64_t>(end - lineStart_, HistoryLine::kBytes));
      record_.mode == Mode::Write ? overwrite(line, offset - lineStart_, to)
                                  : share(line, offset - lineStart_, to);
    }
  }

 private:
  void aim(const Run& run) {
    run_ = &run;
    target_.offset = run.first.address - (target_.owner ? 0 : target_.object->address);
    bytes_ = run.bytes();
    record_ = record_.forLane(run.first.lane, false);
  }

  /// Gives the lanes of a contiguous run one record. Returns false if it cannot.
  bool skew() {
    const uint32_t laneBytes = run_->first.bytes;
    const auto shift = static_cast<uint8_t>(std::countr_zero(laneBytes));
    std::optional<uint8_t>& siteShift = model_.code[record_.site].laneShift;
    if (!siteShift) siteShift = shift;
    if (*siteShift != shift || laneBytes != 1U << shift || (target_.offset & (laneBytes - 1)) != 0)
      return false;
    record_ = record_.forLane(run_->first.lane - (target_.offset >> shift), true);
    return true;
  }

  [[gnu::always_inline]] void overwrite(HistoryLine& line, unsigned from, unsigned to) {
    const size_t first = line.find(from);
    size_t last = first;
    for (unsigned start = from;; start = line[last++].end) {
      const Cell& cell = line[last].cell;
      const unsigned stop = std::min<unsigned>(line[last].end, to);
      if (!isSettled(cell.write)) examine(cell, cell.write, start, stop);
      for (const Record& other : cell.others) {
        if (!isSettled(other)) examine(cell, other, start, stop);
      }
      if (stop == to) break;
    }
    line.assign(first, last, from, to, {record_});
  }

  [[gnu::always_inline]] void share(HistoryLine& line, unsigned from, unsigned to) {
    for (size_t index = line.find(from); from != to; ++index) {
      const Cell& cell = line[index].cell;
      const unsigned stop = std::min<unsigned>(line[index].end, to);
      if (!isSettled(cell.write)) examine(cell, cell.write, from, stop);
      for (const Record& other : cell.others) {
        if (conflictsWith(other) && !isSettled(other)) examine(cell, other, from, stop);
      }
      if (!addsNothing(cell.others)) {
        Cell updated = cell;
        remember(updated.others, record_);
        if (run_ && run_->isUniform && run_->count > 1) {
          remember(updated.others, record_.forLane(record_.lane + run_->count - 1, false));
        }
        index = line.assign(index, index, from, stop, updated);
      }
      from = stop;
    }
  }

  /// For a read or an atomic against another.
  [[gnu::always_inline]] bool conflictsWith(const Record& other) const {
    if (!record_.writes() && !other.writes()) return false;
    if (!record_.isAtomic() || !other.isAtomic()) return true;
    if (other.block == record_.block) return false;
    const Scope scope = std::min(model_.code[other.site].scope, at_->step->scope);
    const auto isOther = [&](const auto& block) { return block->number == other.block; };
    return scope == Scope::Block ||
           (scope == Scope::Cluster && std::ranges::none_of(at_->block->cluster->blocks, isOther));
  }

  [[gnu::always_inline]] bool isSameThread(const Record& past, const Record& now) const {
    return past.block == now.block && past.warp == now.warp && past.lane == now.lane &&
           past.isSkewed == now.isSkewed && !past.isAsynchronous() &&
           (!now.isSkewed || past.site == now.site ||
            model_.code[past.site].laneShift == model_.code[now.site].laneShift);
  }

  /// Whether a past access is easily seen to be no rival of any lane.
  [[gnu::always_inline]] bool isSettled(const Record& past) const {
    if (view_.plainlyFollows(past)) return true;
    return isSameThread(past, record_) && (record_.isSkewed || !run_ || run_->count == 1);
  }

  /// Two readers show every race that a third would, unless that is further from them than they are
  /// from each other, or something finer than a barrier tells them apart.
  [[gnu::always_inline]] bool addsNothing(const std::array<Record, 2>& others) const {
    const auto& [older, newer] = others;
    if (keepsEveryAccess_ || older.mode != Mode::Read || newer.mode != Mode::Read) return false;
    return operation_.holds(older.block) && operation_.holds(newer.block) &&
           distance(older, record_) <= distance(older, newer) && !view_.plainlyFollows(older) &&
           !view_.plainlyFollows(newer);
  }

  [[gnu::always_inline]] void remember(std::array<Record, 2>& others, const Record& now) const {
    auto& [older, newer] = others;
    const auto isSuperseded = [&](const Record& past) {
      return view_.plainlyFollows(past) || isSameThread(past, now);
    };
    const bool newerIsSuperseded = isSuperseded(newer);
    if (!newer.empty() && !(newerIsSuperseded && newer.mode == now.mode)) {
      const bool dropsOlder = isSuperseded(older) ||
                              (!newerIsSuperseded && distance(older, now) < distance(older, newer));
      if (dropsOlder) older = newer;
    }
    newer = now;
  }

  unsigned laneOf(const Record& record, uint64_t offset) const {
    return record.isSkewed
               ? (record.lane + (offset >> *model_.code[record.site].laneShift)) % kWarpSize
               : record.lane;
  }

  /// Looks at each pair of lanes that meet in some bytes of the line.
  [[gnu::noinline]] void examine(const Cell& cell, const Record& past, unsigned from, unsigned to) {
    if (isLate_) return;
    uint64_t step = HistoryLine::kBytes;
    for (const Record* side : std::array<const Record*, 2>{&past, &record_}) {
      if (side->isSkewed) step = std::min(step, uint64_t{1} << *model_.code[side->site].laneShift);
    }
    const uint64_t end = lineStart_ + to;
    for (uint64_t offset = lineStart_ + from, next = 0; offset < end; offset = next) {
      next = std::min((offset | (step - 1)) + 1, end);
      const LaneMask lanes =
          run_ && run_->isUniform ? run_->lanes() : laneBit(laneOf(record_, offset));
      for (const unsigned lane : SetBits{lanes}) {
        if (view_.follows(past, laneOf(past, offset), lane) ||
            hasObserved(cell, past, offset, lane))
          continue;
        if (report(past, offset, next - offset, lane)) return;
      }
    }
  }

  /// An atomic that has read from an atomic write, or from a later one, puts its thread after it:
  /// the last block to count itself in may reset the counter.
  bool hasObserved(const Cell& cell, const Record& past, uint64_t offset, unsigned lane) const {
    const auto& [older, newer] = cell.others;
    return &past == &older && past.mode == Mode::AtomicWrite && newer.isAtomic() &&
           !record_.isAtomic() && view_.follows(newer, laneOf(newer, offset), lane);
  }

  /// Returns false if the race is excused.
  bool report(const Record& past, uint64_t offset, uint64_t bytes, unsigned lane) const {
    const std::byte* memory = target_.owner
                                  ? target_.owner->shared.data()
                                  : reinterpret_cast<const std::byte*>(target_.object->address);
    const bool changesNothing = past.mode == Mode::Write && record_.mode == Mode::Write &&
                                bytesAgree(memory, past, offset, bytes, lane);
    return reportRace(model_, {past, laneOf(past, offset)}, {record_, lane}, placeOf(offset),
                      changesNothing);
  }

  /// Whether a write leaves some bytes as the past one has made them, or is about to.
  bool bytesAgree(const std::byte* memory, const Record& past, uint64_t offset, uint64_t bytes,
                  unsigned lane) const {
    if (at_ && at_->step->role != Role::Store) return false;
    const uint64_t laneStart = at_ ? target_.offset + run_->offsetOf(lane) : 0;
    const unsigned pastLane = laneOf(past, offset);
    const auto isRival = [&](const trace::Access& other) {
      return other.lane == pastLane && other.address == run_->first.address + run_->offsetOf(lane);
    };
    const bool isSameStore = past.block == record_.block && past.warp == record_.warp &&
                             past.site == record_.site && pastLane < lane &&
                             std::ranges::any_of(accesses_, isRival);
    for (uint64_t byte = offset; byte < offset + bytes; ++byte) {
      const std::byte old =
          isSameStore ? storedByte(*at_, pastLane, byte - laneStart) : memory[byte];
      if (old !=
          (at_ ? storedByte(*at_, lane, byte - laneStart) : copiedByte(byte - target_.offset)))
        return false;
    }
    return true;
  }

  std::byte copiedByte(uint64_t index) const {
    return source_ ? source_[index]
                   : static_cast<std::byte>(copy_->value >> 8 * (index % copy_->valueBytes));
  }

  Place placeOf(uint64_t offset) const {
    if (!target_.owner) return {target_.object, target_.object->address + offset};
    return {model_.objectAt(*at_, target_, {.address = offset, .space = ir::Space::Shared}),
            offset};
  }

  Model& model_;
  Viewpoint view_;
  const Operation& operation_;
  Target target_;
  uint64_t bytes_ = 0;
  Record record_;
  bool keepsEveryAccess_ = true;
  bool isLate_ = false;
  uint64_t lineStart_ = 0;

  const Cursor* at_ = nullptr;
  const Run* run_ = nullptr;
  std::span<const trace::Access> accesses_;
  const trace::CopyEvent* copy_ = nullptr;
  const std::byte* source_ = nullptr;
};

}  // namespace

void detectRaces(Model& model, const Cursor& at, std::span<const Run> runs, const Target& target,
                 uint32_t ticket, std::span<const trace::Access> accesses) {
  const Record record{
      .block = at.block->number,
      .time = ticket != 0 && target.owner ? Record::kAsynchronous | ticket : at.block->order.time,
      .site = model.siteAt(at),
      .mode = modeOf(*at.step, runs.front().first.kind),
      .warp = at.warp->index};
  if (target.owner) {
    BarrierInterval& interval = target.owner->interval;
    if (interval.defer(runs, record, at.warp->order.meetingTime,
                       Viewpoint(model, at).hasAcquired()))
      return;
    interval.drain([&](const auto& entry) { Probe(model, at, record, target, {}).catchUp(entry); });
  } else if (record.writes()) {
    if (target.shadow->reads.lastWriter != at.launch->operation)
      admitWriter(model, *at.launch, *target.object);
  } else if (at.step->strength == Strength::Weak && noteReadOnly(model, at, runs, *target.object)) {
    return;
  }
  Probe probe(model, at, record, target, accesses);
  for (const Run& run : runs) probe.apply(run);
}

void detectRaces(Model& model, Activity& activity, const trace::CopyEvent& copy,
                 const CopiedRange& range) {
  if (range.isWritten && range.object.shadow.reads.lastWriter != activity.operation)
    admitWriter(model, activity, range.object);
  Probe(model, activity, copy, range).apply();
}

}  // namespace ocelot::checkers
