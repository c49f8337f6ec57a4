#include "ocelot/checkers/race/barrier_interval.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "hydrazine/simd.h"

namespace ocelot::checkers {
namespace {

constexpr uint32_t kWordBytes = 4;
/// A longer list would take more memory than the history that it saves.
constexpr size_t kMostEntries = 4096;

/// The parts of a stamp, whose lowest bits are the first thread to use the word.
constexpr int32_t kWarpBits = 31 * kWarpSize;
constexpr int32_t kSeveralThreads = 1 << 10;
constexpr int32_t kSeveralWarps = 1 << 11;
/// No word has this, so a stamp that is given it differs from all.
constexpr int32_t kNobody = 1 << 12;
constexpr int32_t kIntervalStep = 1 << 13;
constexpr int32_t kLastInterval = 1 << 30;

using Octet = int32_t __attribute__((vector_size(32)));
constexpr uint32_t kOctetWords = 8;

/// Stamps words, one or eight at a time.
template <typename Stamps, bool kWrites>
struct Stamper {
  /// Not zero where another thread's access conflicts, and where a read tells something new.
  Stamps clashes = {};
  Stamps news = {};

  [[gnu::always_inline]] void stamp(int32_t* reader, int32_t* writer, Stamps own, int32_t nobody) {
    const auto isRival = [&](Stamps other) {
      const Stamps difference = other ^ own ^ nobody;
      return (difference > 0) & (difference < kIntervalStep);
    };
    Stamps read;
    Stamps written;
    std::memcpy(&read, reader, sizeof read);
    std::memcpy(&written, writer, sizeof written);
    clashes |= isRival(written);
    if constexpr (kWrites) {
      clashes |= isRival(read);
      std::memcpy(writer, &own, sizeof own);
    } else {
      const Stamps none = {};
      const Stamps difference = read ^ own;
      const auto isFirst = difference >= kIntervalStep;
      news |= isFirst | ((read & kSeveralWarps) == 0);
      read |= difference != 0 ? none + kSeveralThreads : none;
      read |= (difference & kWarpBits) != 0 ? none + kSeveralWarps : none;
      read = isFirst ? own : read;
      std::memcpy(reader, &read, sizeof read);
    }
  }
};

int32_t anyOf(Octet words) {
  const auto pairs = std::bit_cast<std::array<uint64_t, kOctetWords / 2>>(words);
  return (pairs[0] | pairs[1] | pairs[2] | pairs[3]) != 0 ? 1 : 0;
}

/// The same for the words of a run. `own` is the stamp of its lowest lane.
template <bool kWrites>
Stamper<int32_t, kWrites> stampRun(const Run& run, int32_t* readers, int32_t* writers,
                                   int32_t own) {
  const uint32_t laneBytes = run.first.bytes;
  const uint32_t skipped = run.first.address % kWordBytes;
  const uint32_t words = (skipped + run.bytes() + kWordBytes - 1) / kWordBytes;
  const bool ownsWords =
      !run.isUniform && laneBytes >= kWordBytes && std::has_single_bit(laneBytes) && skipped == 0;
  const bool isShared = run.count != 1 && !ownsWords;
  const int32_t nobody = isShared ? kNobody : 0;
  own |= isShared ? kSeveralThreads : 0;
  // From the index of a word to that of its lane.
  const int shift = ownsWords ? std::countr_zero(laneBytes / kWordBytes) : 31;

  Stamper<int32_t, kWrites> single{.clashes = kWrites && run.isUniform && run.count != 1};
  uint32_t word = 0;
  if (words >= kOctetWords) {
    Stamper<Octet, kWrites> octets;
    for (Octet index = {0, 1, 2, 3, 4, 5, 6, 7}; word + kOctetWords <= words;
         word += kOctetWords, index += 8)
      octets.stamp(readers + word, writers + word, own + (index >> shift), nobody);
    single.clashes |= anyOf(octets.clashes);
    single.news = anyOf(octets.news);
  }
  for (; word < words; ++word)
    single.stamp(readers + word, writers + word, own + static_cast<int32_t>(word >> shift), nobody);
  return single;
}

}  // namespace

void BarrierInterval::reset(uint64_t sharedBytes, bool alone) {
  isAlone_ = alone;
  hasCopies_ = false;
  readers_.resize(alone ? sharedBytes / kWordBytes + 1 : 0);
  writers_.resize(readers_.size());
  restart();
}

void BarrierInterval::restart() {
  entries_.clear();
  isOpen_ = isAlone_;
  if (interval_ == kLastInterval) {
    std::ranges::fill(readers_, 0);
    std::ranges::fill(writers_, 0);
    interval_ = 0;
  }
  interval_ += kIntervalStep;
}

bool BarrierInterval::add(std::span<const Run> runs, const Record& record, uint32_t warpTime,
                          bool everyRead) {
  const size_t listed = entries_.size();
  if (listed + runs.size() > kMostEntries) return false;
  if (record.writes() ? addAll<true>(runs, record, warpTime, true)
                      : addAll<false>(runs, record, warpTime, everyRead))
    return true;
  entries_.resize(listed);
  return false;
}

template <bool kWrites>
bool BarrierInterval::addAll(std::span<const Run> runs, const Record& record, uint32_t warpTime,
                             bool everyRead) {
  const auto warp = static_cast<int32_t>(interval_ + record.warp * kWarpSize);
  int32_t clashes = 0;
  for (const Run& run : runs) {
    const auto address = static_cast<uint32_t>(run.first.address);
    int32_t* readers = &readers_[address / kWordBytes];
    int32_t* writers = &writers_[address / kWordBytes];
    Stamper<int32_t, kWrites> outcome;
    const int32_t own = warp + run.first.lane;
    const bool hasOneWord = run.isUniform && address % kWordBytes + run.first.bytes <= kWordBytes;
    if (hasOneWord && run.count == 1) {
      outcome.stamp(readers, writers, own, 0);
    } else if (hasOneWord && !kWrites) {
      outcome.stamp(readers, writers, own | kSeveralThreads, kNobody);
    } else {
      outcome = hydrazine::forHost<stampRun<kWrites>>()(run, readers, writers, own);
    }
    clashes |= outcome.clashes;
    if (outcome.news == 0 && !everyRead) continue;
    entries_.push_back({record.forLane(run.first.lane, false), warpTime, address, run.first.bytes,
                        static_cast<uint8_t>(run.count), run.isUniform});
  }
  return clashes == 0;
}

}  // namespace ocelot::checkers
