// How much of what threads read from shared memory another thread has put there.

#include <algorithm>

#include "hydrazine/bits.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/metrics/by_block.h"
#include "trace-generators/metrics/kinds.h"

namespace ocelot::generators {
namespace {

using trace::Coordinates;
using trace::kMostBlockThreads;
using trace::kWarpSize;

/// No block has this much. An access beyond it is about to fault.
constexpr uint64_t kMostSharedBytes = uint64_t{256} << 10;

class DataFlow final : public Metric {
 public:
  using Metric::Metric;

  void event(const trace::TraceEvent& event) override {
    for (const trace::MemoryRequest& request : event.requests) {
      if (request.space != ir::Space::Shared) continue;
      std::vector<Thread>& writers =
          writers_.at(trace::peerInCluster(event.block, request.clusterRank, launch_.cluster));
      const Thread firstOfWarp =
          kFirstThread + rankOf(event.block) * kMostBlockThreads + event.warp * kWarpSize;
      for (const unsigned lane : hydrazine::SetBits{request.lanes}) {
        const uint64_t address = request.addresses[lane];
        if (address >= kMostSharedBytes || address + request.bytes > kMostSharedBytes) continue;
        if (writers.size() < address + request.bytes) writers.resize(address + request.bytes);
        const std::span bytes(&writers[address], request.bytes);
        const Thread thread = firstOfWarp + lane;
        if (request.kind == trace::AccessKind::Read) {
          countLoad(bytes, thread);
        } else {
          std::ranges::fill(bytes, thread);
        }
      }
    }
  }

  void endBlock(const Coordinates& block) override { writers_.remove(block); }

 private:
  /// Numbered through the cluster, in whole warps. 0 is nobody.
  using Thread = uint16_t;
  static constexpr Thread kFirstThread = kWarpSize;

  void countLoad(std::span<const Thread> writers, Thread reader) {
    bool fromOtherThread = false;
    bool fromOtherWarp = false;
    for (const Thread writer : writers) {
      fromOtherThread |= writer != 0 && writer != reader;
      fromOtherWarp |= writer != 0 && writer / kWarpSize != reader / kWarpSize;
    }
    ++loads_;
    fromOtherThreads_ += fromOtherThread;
    fromOtherWarps_ += fromOtherWarp;
  }

  uint32_t rankOf(const Coordinates& block) const {
    const auto [x, y, z] = launch_.cluster;
    return (block[2] % z * y + block[1] % y) * x + block[0] % x;
  }

  void report() override {
    row({loads_, fromOtherThreads_, fromOtherWarps_, ratio(fromOtherThreads_, loads_)});
  }

  /// For each byte of shared memory, who stored it last.
  ByBlock<std::vector<Thread>> writers_;
  uint64_t loads_ = 0;
  uint64_t fromOtherThreads_ = 0;
  uint64_t fromOtherWarps_ = 0;
};

}  // namespace

const MetricKind kDataFlow = {
    "data-flow", "sharedComputation", "shared loads of what another thread stored",
    "shared_loads from_other_threads from_other_warps data_flow", createMetric<DataFlow>};

}  // namespace ocelot::generators
