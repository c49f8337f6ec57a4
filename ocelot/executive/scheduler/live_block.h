#pragma once

#include <string>
#include <vector>

#include "hydrazine/scratch_memory.h"
#include "ocelot/executive/scheduler/barriers.h"
#include "ocelot/executive/scheduler/shuffle.h"

namespace ocelot::executive {

/// Why a block, or a cluster, has given up its worker. Ordered from least hope to most.
enum class Pause : uint8_t {
  Finished,
  /// Only another block of the cluster can release it.
  Blocked,
  /// It waits for memory to change.
  Polling,
  /// It was still getting on, but has had its turn.
  Preempted,
};

/// The memory and the state of one running block. It is reused for block after block.
///
/// As long as all groups go from one `__syncthreads()` to the next, the block is *in step*: the
/// routine runs them all at once and no strand exists. Anything else scatters it into warps and
/// strands, until a barrier brings them all together again.
class LiveBlock {
 public:
  /// Sets up for the blocks of a launch. `parameters` and `cluster` must outlive that use.
  void configure(const Launch& launch, Executable& executable, const std::byte* parameters,
                 std::span<Block* const> cluster, uint32_t rank);
  void start(Dim3 index);
  /// Runs until the block cannot, or should not, go on. Throws `Fault`.
  Pause advance();

  /// Whether all threads that have not exited have arrived at the cluster's barrier.
  bool hasArrivedInCluster() const;
  void releaseClusterBarrier();

  /// Who waits where, a line for each strand.
  std::string describeWaits() const;

  Block& block() { return block_; }

 private:
  void layOutGroups(Grouping grouping);
  Frame& homeFrame(size_t group) const;
  void runInStep(unsigned& turns);
  PointId runShuffled();
  void scatter();
  void gather();
  bool runRound();
  bool runStrand(Warp& warp, Strand& strand);
  bool attend(Warp& warp, Strand& strand);
  void settle(size_t warp);
  void finish();

  Block block_;
  Callees callees_;
  const Routine* entry_ = nullptr;
  bool usesStack_ = false;
  std::vector<Group> groups_;
  hydrazine::ScratchMemory frames_;
  hydrazine::ScratchMemory shared_;
  hydrazine::ScratchMemory local_;

  /// Where all groups are while in step; otherwise `kScattered` or `kFinished`.
  PointId point_ = kFinished;
  std::vector<Warp> warps_;
  Barriers barriers_;
  Shuffle shuffle_;
};

}  // namespace ocelot::executive
