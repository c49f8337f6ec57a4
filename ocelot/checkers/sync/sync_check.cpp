#include "ocelot/checkers/sync/sync_check.h"

#include <fmt/core.h>

#include <cstring>

#include "hydrazine/error.h"
#include "hydrazine/text.h"

namespace ocelot::checkers {
namespace {

using hydrazine::SetBits;

/// The host may yet submit the work that a kernel waits for. This is just short of the time after
/// which the scheduler warns.
constexpr std::chrono::seconds kPatience(8);
/// A loop with more instructions than this for each look at memory is taken to be computing.
constexpr unsigned kLongestPollingLoop = 256;

Witness witnessOf(const Block& block, const Arrival& arrival) {
  return {block.number, arrival.warp * kWarpSize + std::countr_zero(arrival.lanes), arrival.site};
}

}  // namespace

LaneMask SyncCheck::readMembers(const Cursor& at) {
  auto& members = at.warp->members;
  const ir::Operand* operand =
      at.step->selector ? &at.step->instruction->operands[*at.step->selector] : nullptr;
  std::array<LaneMask, kWarpSize> named;
  if (operand && operand->isRegister()) {
    std::memcpy(named.data(), at.event->registers->lanes(operand->id), sizeof named);
  } else {
    named.fill(operand ? static_cast<LaneMask>(operand->value) : kAllLanes);
  }
  if (at.lanes == kAllLanes) {
    members = named;
    LaneMask common = kAllLanes;
    for (const LaneMask mask : named) common &= mask;
    if (common == kAllLanes) return kAllLanes;
  }
  LaneMask all = 0;
  LaneMask compared = 0;
  for (const unsigned lane : SetBits{at.lanes}) {
    all |= members[lane] = named[lane];
    if ((named[lane] & laneBit(lane)) == 0) {
      reportMask(at, lane, std::nullopt);
    } else if ((compared & laneBit(lane)) == 0) {
      for (const unsigned other : SetBits{named[lane] & at.lanes}) {
        if (named[other] == named[lane]) compared |= laneBit(other);
        if (named[other] != named[lane] && (named[other] & laneBit(other)) != 0)
          reportMask(at, lane, {{other, named[other]}});
      }
    }
  }
  return all;
}

void SyncCheck::reportMask(const Cursor& at, unsigned lane,
                           std::optional<std::pair<unsigned, LaneMask>> other) {
  const Witness witness = model_.witness(at, lane);
  model_.findings.report(Kind::WrongMask, witness.site, 0, [&] {
    const std::string cause =
        other ? fmt::format("but lane {} of it names {:#010x}", other->first, other->second)
              : "which leaves that lane out";
    return Finding{Kind::WrongMask,
                   fmt::format("lane {} executes {} with the mask {:#010x}, {}", lane,
                               at.step->instruction->mnemonic->text, at.warp->members[lane], cause),
                   {model_.describe("executed", witness)}};
  });
}

/// PTX asks that a warp be at one aligned barrier, and CUDA C++ that a whole block be at one
/// `__syncthreads()`. Barriers with a count are meant to be reached from different places.
void SyncCheck::complete(const Block& block, const trace::BarrierEvent& barrier) {
  const Arrival* first = nullptr;
  const Arrival* previous = nullptr;
  for (const Arrival& arrival : block.arrivals) {
    if (arrival.number != barrier.number || (barrier.warps >> arrival.warp & 1) == 0 ||
        !arrival.step->isAligned || arrival.step->role != Role::Barrier)
      continue;
    const bool isForAll = !arrival.step->isCounted && barrier.number == 0;
    const Arrival* peer = isForAll                                     ? first
                          : previous && previous->warp == arrival.warp ? previous
                                                                       : nullptr;
    if (peer && peer->site != arrival.site && !model_.code.areAlike(peer->site, arrival.site))
      reportDivergence(block, *peer, arrival);
    if (isForAll && !first) first = &arrival;
    previous = &arrival;
  }
}

void SyncCheck::reportDivergence(const Block& block, const Arrival& one, const Arrival& other) {
  model_.findings.report(Kind::DivergentBarrier, one.site, other.site, [&] {
    return Finding{Kind::DivergentBarrier,
                   fmt::format("the threads of a {} wait at different barriers",
                               one.warp == other.warp ? "warp" : "block"),
                   {model_.describe("one reached", witnessOf(block, one)),
                    model_.describe("another reached", witnessOf(block, other))},
                   2};
  });
}

void SyncCheck::reportDeadlock(const Cursor& at, std::string_view explanation) {
  std::map<SiteId, Witness> waits;
  for (const auto& block : at.block->cluster->blocks) {
    for (const Arrival& arrival : block->arrivals)
      waits.emplace(arrival.site, witnessOf(*block, arrival));
    for (const Warp& warp : block->warps) {
      for (const unsigned lane : SetBits{warp.meeting}) {
        waits.emplace(warp.meetingSites[lane], Witness{block->number, warp.index * kWarpSize + lane,
                                                       warp.meetingSites[lane]});
      }
    }
  }
  model_.findings.report(Kind::Deadlock, waits.empty() ? 0 : waits.begin()->first, 0, [&] {
    Finding finding{Kind::Deadlock, std::string(hydrazine::split(explanation, '\n').front())};
    for (const auto& [site, witness] : waits) {
      const ir::Mnemonic* mnemonic = model_.code[site].mnemonic;
      finding.notes.push_back(model_.describe(
          fmt::format("wait in {}", mnemonic ? mnemonic->text : "an instruction"), witness));
    }
    return finding;
  });
}

void SyncCheck::watchForLivelock(unsigned instructions) {
  const bool onlyPolls = std::exchange(polls_, 0) >= instructions / kLongestPollingLoop;
  if (std::exchange(hasProgressed_, false) || !onlyPolls || !model_.settings.has(Check::Sync))
    return stalledSince_.reset();
  const auto now = std::chrono::steady_clock::now();
  if (!stalledSince_) stalledSince_ = now;
  if (now - *stalledSince_ < kPatience) return;
  const std::string message =
      fmt::format("deadlock: for {} seconds all running threads have waited for memory to change",
                  kPatience.count());
  model_.findings.report(Kind::Deadlock, poller_.site, 0, [&] {
    return Finding{Kind::Deadlock, message, {model_.describe("polled", poller_)}};
  });
  throw hydrazine::Error(message);
}

}  // namespace ocelot::checkers
