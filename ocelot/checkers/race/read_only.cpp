#include "ocelot/checkers/race/read_only.h"

#include <algorithm>
#include <cstring>

#include "ocelot/checkers/race/viewpoint.h"

namespace ocelot::checkers {
namespace {

/// How many times a warp executes an instruction of a launch before it is given a set.
constexpr uint32_t kReadsInHistory = 64;
/// For one allocation. Half of them may be of one launch.
constexpr size_t kMostSets = 64;
constexpr unsigned kWordBits = 64;

/// The work that descends from one launch shares a point, and is not ordered by it.
bool followsAllOf(const Activity& activity, trace::StreamPoint point) {
  const trace::StreamPoint own = activity.order.point;
  return (point.stream != own.stream || point.count != own.count) && activity.order.follows(point);
}

bool mayWrite(const Cursor& at, const Object& object) {
  const WritePlan& plan = at.function->writes;
  const std::span<const std::byte> parameters = at.launch->event->parameters;
  const auto pointsThere = [&](uint32_t offset) {
    uint64_t pointer = 0;
    if (offset + sizeof pointer > parameters.size()) return true;
    std::memcpy(&pointer, &parameters[offset], sizeof pointer);
    return pointer - object.address <= object.bytes;
  };
  const auto isThere = [&](uint32_t symbol) { return at.function->objects[symbol] == object.id; };
  return !plan.isComplete || at.depth != 0 || object.mayJoinNeighbours() ||
         std::ranges::any_of(plan.parameters, pointsThere) ||
         std::ranges::any_of(plan.symbols, isThere);
}

/// Gives a record to those of some bytes that have room for one that `view` may race with.
void addToHistory(History& history, uint64_t begin, uint64_t end, const Record& record,
                  const Viewpoint& view) {
  while (begin < end) {
    HistoryLine& line = history.lineAt(begin);
    const unsigned from = begin % HistoryLine::kBytes;
    const size_t index = line.find(from);
    const auto to = static_cast<unsigned>(std::min<uint64_t>(line[index].end, from + end - begin));
    Cell cell = line[index].cell;
    auto& [older, newer] = cell.others;
    if (newer.empty() || view.plainlyFollows(older)) {
      (newer.empty() ? newer : older) = record;
    } else if (view.plainlyFollows(newer)) {
      newer = record;
    }
    line.assign(index, index, from, to, cell);
    begin += to - from;
  }
}

void moveToHistory(ReadSet& set, Object& object, const Viewpoint& view) {
  const Record record{
      .block = set.reader->firstBlock, .time = Record::kAnyThread, .site = set.site};
  set.bits.forEachIndexed([&](uint64_t index, uint64_t word) {
    while (word != 0) {
      const unsigned first = std::countr_zero(word);
      const unsigned end = first + std::countr_one(word >> first);
      addToHistory(object.shadow.history, (index * kWordBits + first) << set.shift,
                   (index * kWordBits + end) << set.shift, record, view);
      word &= ~hydrazine::lowBits(end);
    }
  });
  set.isClosed = true;
}

/// Null if the instruction's reads need the history.
std::shared_ptr<ReadSet> openSet(Model& model, const Cursor& at, Object& object,
                                 uint32_t elementBytes) {
  ReadSets& reads = object.shadow.reads;
  const auto isPast = [&](trace::StreamPoint writer) { return followsAllOf(*at.launch, writer); };
  const auto isOwn = [&](const auto& set) { return set->reader == at.launch->operation; };
  if (!std::has_single_bit(elementBytes) || object.address % elementBytes != 0 ||
      !std::ranges::all_of(reads.writers, isPast) || mayWrite(at, object) ||
      static_cast<size_t>(std::ranges::count_if(reads.sets, isOwn)) >= kMostSets / 2) {
    return nullptr;
  }
  if (reads.sets.size() == kMostSets) {
    moveToHistory(*reads.sets.front(), object, Viewpoint(model, *at.launch));
    reads.sets.erase(reads.sets.begin());
  }
  auto set = std::make_shared<ReadSet>(at.launch->operation, model.siteAt(at),
                                       std::countr_zero(elementBytes));
  set->bits.reset(object.bytes / elementBytes / kWordBits + 1);
  reads.sets.push_back(set);
  return set;
}

bool covers(const ReadSet& set, const ReadSet& other) {
  uint64_t missing = 0;
  other.bits.forEachIndexed([&](uint64_t index, uint64_t word) {
    const uint64_t* own = set.bits.find(index);
    missing |= own ? word & ~*own : word;
  });
  return set.shift == other.shift && missing == 0;
}

}  // namespace

bool noteReadOnly(Model& model, const Cursor& at, std::span<const Run> runs, Object& object) {
  if (!at.function->writes.isComplete) return false;
  Reading& reading = at.launch->readings[uint64_t{model.siteAt(at)} << 32 | object.id];
  if (!reading.set && ++reading.reads == kReadsInHistory)
    reading.set = openSet(model, at, object, runs.front().first.bytes);
  if (!reading.set || reading.set->isClosed) return false;

  ReadSet& set = *reading.set;
  const unsigned shift = set.shift;
  const uint64_t base = object.address;
  for (const Run& run : runs) {
    const uint64_t element = (run.first.address - base) >> shift;
    if (run.first.bytes != 1U << shift || base + (element << shift) != run.first.address)
      return false;
    const unsigned first = element % kWordBits;
    const unsigned count = run.isUniform ? 1 : run.count;
    const uint64_t bits = (uint64_t{1} << count) - 1;
    set.bits.get(element / kWordBits, 0) |= bits << first;
    if (first + count > kWordBits)
      set.bits.get(element / kWordBits + 1, 0) |= bits >> (kWordBits - first);
  }
  return true;
}

void admitWriter(const Model& model, Activity& writer, Object& object) {
  ReadSets& reads = object.shadow.reads;
  reads.lastWriter = writer.operation;
  std::erase_if(reads.writers, [&](trace::StreamPoint past) { return writer.order.follows(past); });
  reads.writers.push_back(writer.order.point);
  std::erase_if(reads.sets, [&](const auto& set) {
    if (followsAllOf(writer, set->reader->point)) return false;
    moveToHistory(*set, object, Viewpoint(model, writer));
    return true;
  });
}

void dropRepeatedReads(Model& model, const Launch& launch) {
  for (const auto& [key, reading] : launch.readings) {
    if (!reading.set || reading.set->isClosed) continue;
    const ReadSet& set = *reading.set;
    std::erase_if(model.objects[static_cast<ObjectId>(key)].shadow.reads.sets,
                  [&](const auto& old) {
                    return old->site == set.site && followsAllOf(launch, old->reader->point) &&
                           covers(set, *old);
                  });
  }
}

}  // namespace ocelot::checkers
