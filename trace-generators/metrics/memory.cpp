// The metrics of what memory requests ask for and what they cost.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "hydrazine/bits.h"
#include "trace-generators/metrics/counts.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

using trace::AccessKind;
using trace::MemoryRequest;

/// A set of bytes, in one bit for each byte of the pages that it touches.
class Footprint {
 public:
  void add(const ByteRanges& ranges) {
    for (const ByteRanges::Range& range : ranges) {
      for (uint64_t word = range.begin / 64; word <= range.last / 64; ++word) {
        const uint64_t first = std::max(range.begin, word * 64) % 64;
        const uint64_t last = std::min(range.last, word * 64 + 63) % 64;
        mark(word, hydrazine::lowBits(last - first + 1) << first);
      }
    }
  }

  uint64_t bytes() const { return bytes_; }

 private:
  using Page = std::array<uint64_t, 64>;

  void mark(uint64_t word, uint64_t bits) {
    uint64_t& known = pages_[word / Page().size()][word % Page().size()];
    bytes_ += std::popcount(bits & ~known);
    known |= bits;
  }

  std::unordered_map<uint64_t, Page> pages_;
  uint64_t bytes_ = 0;
};

class Memory final : public Metric {
 public:
  using Metric::Metric;

  void event(const trace::TraceEvent& event) override {
    for (const MemoryRequest& request : event.requests) {
      const ByteRanges ranges(request);
      add(totals_[{request.space, nameOf(request.kind)}], request, ranges);
      add(totals_[{request.space, "all"}], request, ranges);
    }
  }

 private:
  struct Total {
    uint64_t requests = 0;
    uint64_t bytes = 0;
    uint64_t distinctBytes = 0;
    uint64_t sectors = 0;
    Footprint footprint;
  };

  /// Elsewhere an address means different memory in each block or thread.
  static bool isOneMemory(ir::Space space) {
    return space != ir::Space::Shared && space != ir::Space::Local;
  }

  static void add(Total& total, const MemoryRequest& request, const ByteRanges& ranges) {
    ++total.requests;
    total.bytes += uint64_t{request.bytes} * std::popcount(request.lanes);
    if (!isOneMemory(request.space)) return;
    total.distinctBytes += ranges.bytes();
    total.sectors += sectorsOf(ranges).actual;
    total.footprint.add(ranges);
  }

  void report() override {
    for (const auto& [key, total] : totals_) {
      const auto& [space, access] = key;
      const bool isGlobal = space == ir::Space::Global;
      row({ir::nameOf(space), access, total.requests, total.bytes,
           isGlobal ? total.sectors : Cell(),
           isGlobal ? ratio(total.distinctBytes, total.sectors * kSectorBytes) : Cell(),
           isOneMemory(space) ? total.footprint.bytes() : Cell()});
    }
  }

  std::map<std::pair<ir::Space, std::string_view>, Total> totals_;
};

class TrafficMetric : public Metric {
 public:
  using Metric::Metric;

  void event(const trace::TraceEvent& event) override {
    counts_.executions[event.pc].add(event);
    for (const MemoryRequest& request : event.requests) {
      counts_.traffic[event.pc].add(request, *event.instruction->ir);
    }
  }

 protected:
  InstructionCounts counts_{code_};
};

class BankConflicts final : public TrafficMetric {
  using TrafficMetric::TrafficMetric;

  void report() override {
    Traffic all;
    for (const Traffic& traffic : counts_.traffic) all += traffic;
    for (const AccessKind kind : {AccessKind::Read, AccessKind::Write, AccessKind::Atomic}) {
      const Traffic::Total& total = all.shared[static_cast<size_t>(kind)];
      if (total.requests != 0) row({nameOf(kind), total.requests, total.actual, total.excess()});
    }
  }
};

class HardwareCounters final : public TrafficMetric {
  using TrafficMetric::TrafficMetric;

  void report() override {
    const Counters counters = countersOf(code_, counts_);
    row(std::vector<Cell>(counters.begin(), counters.end()));
  }
};

}  // namespace

const MetricKind kMemory = {
    "memory", "memory", "requests, sectors, efficiency and footprint in each space",
    "space access requests bytes sectors efficiency footprint_bytes", createMetric<Memory>};

const MetricKind kBankConflicts = {
    "bank-conflicts", "", "wavefronts and conflicts in shared memory",
    "access requests wavefronts conflicts", createMetric<BankConflicts>};

const MetricKind kCounters = {"counters", "", "the memory counters of Nsight Compute",
                              kCounterNames, createMetric<HardwareCounters>};

}  // namespace ocelot::generators
