#include "ocelot/executive/scheduler/barriers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/launch_event.h"
#include "ocelot/trace/observer.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;

/// The operands are: {result,} number {, threads} {, predicate}.
struct BarrierOperands {
  explicit BarrierOperands(const Strand& strand) {
    const ir::Instruction& instruction = strand.instruction();
    if (isPlainBarrier(instruction)) return;
    reduces = instruction.operands.front().written;
    const unsigned lane = std::countr_zero(strand.active());
    const size_t first = reduces ? 1 : 0;
    number = strand.mailbox(first)[lane];
    if (instruction.operands.size() == (reduces ? 4 : 2)) threads = strand.mailbox(first + 1)[lane];
    waits = !instruction.has("arrive");
  }

  unsigned number = 0;
  unsigned threads = 0;
  bool reduces = false;
  bool waits = true;
};

}  // namespace

void announceBarrier(const Block& block, uint32_t number, uint32_t warps) {
  trace::notify(block.launch->observers, &trace::Observer::barrierComplete,
                trace::BarrierEvent{coordinatesOf(block.index), number, warps});
}

unsigned Barriers::numberFor(const Strand& strand) {
  const BarrierOperands operands(strand);
  if (operands.number >= kCount || operands.threads % kWarpSize != 0) {
    throw Fault(FaultKind::IllegalInstruction,
                fmt::format("barrier {} for {} threads at PTX line {}: the number must be below "
                            "{}, and the count a multiple of {}",
                            operands.number, operands.threads, strand.instruction().line, kCount,
                            kWarpSize));
  }
  return operands.number;
}

void Barriers::update(std::span<Warp> warps, size_t index) {
  Warp& warp = warps[index];
  if (!counted_[index] && warp.alive != 0 && warp.lanesIn(Strand::State::AtBarrier) == warp.alive) {
    arrive(warp, index);
  }
  if (pending_ == 0) return;

  const auto live = std::ranges::count_if(warps, [](const Warp& each) { return each.alive != 0; });
  for (const unsigned number : SetBits{pending_}) {
    const Barrier& barrier = barriers_[number];
    const bool wholeBlock = barrier.expected == 0 || barrier.expected == warps.size();
    if (barrier.arrivals >= (wholeBlock ? live : barrier.expected)) complete(warps, number);
  }
}

void Barriers::arrive(Warp& warp, size_t index) {
  const Strand* first = nullptr;
  for (const auto& strand : warp.strands) {
    if (strand->state != Strand::State::AtBarrier) continue;
    if (!first) first = strand.get();
    // A warp that is divided between two barriers arrives at neither.
    if (strand->barrier != first->barrier) return;
  }

  Barrier& barrier = barriers_[first->barrier];
  pending_ |= 1U << first->barrier;
  ++barrier.arrivals;
  barrier.warps |= 1U << warp.group->firstThread / kWarpSize;
  std::vector<Strand*> passing;
  for (const auto& strand : warp.strands) {
    if (strand->state != Strand::State::AtBarrier) continue;
    const BarrierOperands operands(*strand);
    barrier.expected = operands.threads / kWarpSize;
    if (operands.reduces) {
      const uint32_t* predicates = strand->mailbox(strand->instruction().operands.size() - 1);
      for (const unsigned lane : SetBits{strand->active()}) barrier.votes += predicates[lane];
      barrier.voters += std::popcount(strand->active());
    }
    if (operands.waits) {
      counted_[index] = true;
    } else {
      passing.push_back(strand.get());
    }
  }
  warp.release(passing);
}

void Barriers::complete(std::span<Warp> warps, unsigned number) {
  const Barrier barrier = std::exchange(barriers_[number], {});
  pending_ &= ~(1U << number);
  announceBarrier(*warps.front().group->block, number, barrier.warps);
  std::vector<Strand*> released;
  for (size_t index = 0; index < warps.size(); ++index) {
    if (!counted_[index]) continue;
    released.clear();
    for (const auto& strand : warps[index].strands) {
      if (strand->state != Strand::State::AtBarrier || strand->barrier != number) continue;
      released.push_back(strand.get());
      const ir::Instruction& instruction = strand->instruction();
      if (!instruction.operands.front().written) continue;
      const uint32_t result = instruction.has("popc")  ? barrier.votes
                              : instruction.has("and") ? barrier.votes == barrier.voters
                                                       : barrier.votes != 0;
      std::fill_n(strand->mailbox(0), kWarpSize, result);
    }
    if (released.empty()) continue;
    counted_[index] = false;
    warps[index].release(released);
  }
}

}  // namespace ocelot::executive
