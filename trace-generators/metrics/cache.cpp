// Two levels of sectored caches in front of global memory.

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "hydrazine/error.h"
#include "trace-generators/metrics/by_block.h"
#include "trace-generators/metrics/kinds.h"
#include "trace-generators/metrics/request_cost.h"

namespace ocelot::generators {
namespace {

using trace::AccessKind;

/// Set-associative, and replaces the line that was used least recently. It takes memory only for
/// the sets that are used.
class SectoredCache {
 public:
  SectoredCache(uint64_t bytes, uint32_t ways, uint32_t lineBytes)
      : sectorsPerLine_(lineBytes / kSectorBytes),
        ways_(ways),
        setCount_(bytes / lineBytes / ways) {}

  /// Says whether the sector was there. Afterwards it is.
  bool touch(uint64_t sector) {
    const uint64_t number = sector / sectorsPerLine_;
    std::vector<Line>& set = sets_[number % setCount_];
    auto line = std::ranges::find(set, number, &Line::number);
    if (line == set.end()) {
      if (set.size() < ways_) set.emplace_back();
      line = set.end() - 1;
      *line = {number, 0};
    }
    std::rotate(set.begin(), line, line + 1);
    const uint32_t bit = uint32_t{1} << sector % sectorsPerLine_;
    return (std::exchange(set.front().sectors, set.front().sectors | bit) & bit) != 0;
  }

 private:
  struct Line {
    uint64_t number = 0;
    uint32_t sectors = 0;
  };

  uint32_t sectorsPerLine_;
  uint32_t ways_;
  uint64_t setCount_;
  /// In each, the line that was used last comes first.
  std::unordered_map<uint64_t, std::vector<Line>> sets_;
};

class CacheSimulator final : public Metric {
 public:
  explicit CacheSimulator(const Setup& setup)
      : Metric(setup),
        emptyL1_(setup.cache.l1Bytes, setup.cache.l1Ways, setup.cache.lineBytes),
        l2_(setup.cache.l2Bytes, setup.cache.l2Ways, setup.cache.lineBytes) {}

  void event(const trace::TraceEvent& event) override {
    for (const trace::MemoryRequest& request : event.requests) {
      if (request.space != ir::Space::Global) continue;
      SectoredCache& l1 = l1_.at(event.block, emptyL1_);
      ByteRanges(request).forEachSector([&](uint64_t sector) {
        if (request.kind == AccessKind::Read && l1Loads_.count(l1.touch(sector))) return;
        l2Accesses_[static_cast<size_t>(request.kind)].count(l2_.touch(sector));
      });
    }
  }

  void endBlock(const trace::Coordinates& block) override { l1_.remove(block); }

 private:
  struct Tally {
    uint64_t sectors = 0;
    uint64_t hits = 0;

    bool count(bool isHit) {
      ++sectors;
      hits += isHit;
      return isHit;
    }
  };

  void report() override {
    reportTally("L1", AccessKind::Read, l1Loads_);
    for (const AccessKind kind : {AccessKind::Read, AccessKind::Write, AccessKind::Atomic}) {
      reportTally("L2", kind, l2Accesses_[static_cast<size_t>(kind)]);
    }
  }

  void reportTally(std::string_view level, AccessKind kind, const Tally& tally) const {
    if (tally.sectors == 0) return;
    row({level, nameOf(kind), tally.sectors, tally.hits, tally.sectors - tally.hits,
         ratio(tally.hits, tally.sectors)});
  }

  SectoredCache emptyL1_;
  ByBlock<SectoredCache> l1_;
  SectoredCache l2_;
  Tally l1Loads_;
  std::array<Tally, 3> l2Accesses_;
};

void checkCacheLevel(std::string_view level, uint64_t bytes, uint32_t ways, uint32_t lineBytes) {
  if (bytes != 0 && bytes % (uint64_t{ways} * lineBytes) == 0) return;
  throw hydrazine::Error(
      fmt::format("an {} cache of {} bytes does not divide into sets of {} lines of {} bytes",
                  level, bytes, ways, lineBytes));
}

}  // namespace

void checkCacheSettings(const CacheSettings& cache) {
  if (cache.lineBytes % kSectorBytes != 0 || cache.lineBytes > 32 * kSectorBytes) {
    throw hydrazine::Error(fmt::format(
        "a cache line of {} bytes is not a multiple of 32 up to 1024", cache.lineBytes));
  }
  checkCacheLevel("L1", cache.l1Bytes, cache.l1Ways, cache.lineBytes);
  checkCacheLevel("L2", cache.l2Bytes, cache.l2Ways, cache.lineBytes);
}

const MetricKind kCache = {
    "cache", "cacheSimulator", "hits and misses in simulated L1 and L2 caches",
    "level access sectors hits misses hit_rate", createMetric<CacheSimulator>};

}  // namespace ocelot::generators
