// The metrics of how work is spread over blocks, warps and threads.

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/metrics/by_block.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

using trace::kWarpSize;

/// Of the instructions that units of one size have executed.
struct Spread {
  uint64_t count = 0;
  uint64_t sum = 0;
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;

  void add(uint64_t instructions) {
    ++count;
    sum += instructions;
    least = std::min(least, instructions);
    most = std::max(most, instructions);
  }
};

class SpreadMetric : public Metric {
 public:
  using Metric::Metric;

  void event(const trace::TraceEvent& event) override {
    WarpWork& warp =
        live_.at(event.block, (threadsPerBlock_ + kWarpSize - 1) / kWarpSize)[event.warp];
    ++warp.instructions;
    for (const unsigned lane : hydrazine::SetBits{~event.active}) ++warp.missed[lane];
  }

  void endBlock(const trace::Coordinates& block) override {
    live_.remove(block, [this](const BlockWork& work) { add(work); });
  }

 protected:
  void addUnfinishedBlocks() {
    live_.removeAll([this](const BlockWork& work) { add(work); });
  }

  Spread blocks_;
  Spread warps_;
  Spread threads_;

 private:
  struct WarpWork {
    uint64_t instructions = 0;
    /// By lane. Counting these is less work, since most lanes are active.
    std::array<uint64_t, kWarpSize> missed = {};
  };
  using BlockWork = std::vector<WarpWork>;

  void add(const BlockWork& work) {
    uint64_t instructions = 0;
    for (const WarpWork& warp : work) {
      warps_.add(warp.instructions);
      instructions += warp.instructions;
    }
    blocks_.add(instructions);
    for (uint64_t thread = 0; thread < threadsPerBlock_; ++thread) {
      const WarpWork& warp = work[thread / kWarpSize];
      threads_.add(warp.instructions - warp.missed[thread % kWarpSize]);
    }
  }

  uint64_t threadsPerBlock_ = trace::volumeOf(launch_.block);
  ByBlock<BlockWork> live_;
};

class Parallelism final : public SpreadMetric {
  using SpreadMetric::SpreadMetric;

  void report() override {
    addUnfinishedBlocks();
    row({ratio(threads_.sum, warps_.sum), ratio(blocks_.sum, blocks_.most)});
  }
};

class LoadBalance final : public SpreadMetric {
  using SpreadMetric::SpreadMetric;

  void report() override {
    addUnfinishedBlocks();
    reportSpread("block", blocks_);
    reportSpread("warp", warps_);
    reportSpread("thread", threads_);
  }

  void reportSpread(std::string_view unit, const Spread& spread) const {
    if (spread.count == 0) return;
    row({unit, spread.count, spread.least, ratio(spread.sum, spread.count), spread.most,
         ratio(spread.most * spread.count, spread.sum)});
  }
};

}  // namespace

const MetricKind kParallelism = {"parallelism", "parallelism",
                                 "how many lanes, and how many blocks, could work at once",
                                 "simd_parallelism mimd_parallelism", createMetric<Parallelism>};

const MetricKind kLoadBalance = {
    "load-balance", "loadBalance", "how evenly blocks, warps and threads share the instructions",
    "unit units min_instructions mean_instructions max_instructions imbalance",
    createMetric<LoadBalance>};

}  // namespace ocelot::generators
