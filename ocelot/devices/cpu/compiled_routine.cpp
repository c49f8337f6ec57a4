#include "ocelot/devices/cpu/compiled_routine.h"

#include <fmt/core.h>
#include <pmmintrin.h>

#include <cstring>

#include "ocelot/devices/cpu/trap.h"
#include "ocelot/executive/device_services.h"
#include "ocelot/executive/fault.h"
#include "ocelot/executive/lane_copy.h"

namespace ocelot::cpu {
namespace {

using executive::Frame;
using executive::Group;
using executive::LaneMask;
using executive::PointId;

/// Sets or clears the processor's flushing of subnormals for a while, if `isNeeded`.
class FlushMode {
 public:
  FlushMode(bool isNeeded, bool flushes) : isNeeded_(isNeeded), flushes_(flushes) {
    if (isNeeded_) set(flushes_);
  }
  FlushMode(const FlushMode&) = delete;
  ~FlushMode() {
    if (isNeeded_) set(!flushes_);
  }

 private:
  static void set(bool flushes) {
    _mm_setcsr(_MM_MASK_MASK | (flushes ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0));
  }

  bool isNeeded_;
  bool flushes_;
};

template <auto Method>
void callOut(uint32_t site, Group* group, std::byte* scratch, LaneMask mask, uint32_t frameBase) {
  Trap& trap = Trap::current();
  trap.shelter([&] {
    const FlushMode exact(trap.flushes, false);
    (trap.sites[site].*Method)(*group, scratch, mask, frameBase);
  });
}

[[noreturn]] void throwBadAddress(const executive::Block& block, uint64_t address) {
  const std::string cause = block.launch->services->explainAddress(address);
  throw executive::Fault(
      executive::FaultKind::IllegalAddress,
      fmt::format("a thread used global address {:#x}, which {}; the emulator device would also "
                  "name the thread and the line",
                  address, cause));
}

}  // namespace

const Callout CompiledRoutine::kExecute = callOut<&Site::execute>;
const Callout CompiledRoutine::kFail = callOut<&Site::fail>;

CompiledRoutine::CompiledRoutine(const executive::BoundFunction& bound, const Plan& plan,
                                 MachineCode code)
    : code_(std::move(code)),
      trustsAddresses_(plan.variant.globalMemory == GlobalMemory::Unchecked),
      flushes_(plan.flushesInHardware),
      streams_(plan.variant.streamedPointers != 0),
      homes_(plan.frame.homes) {
  function = &bound;
  frameBytes = plan.frame.bytes;
  if (plan.lockstep) {
    takesRuns = true;
    blocksTogether_ = plan.lockstep->blocksTogether;
    if (plan.stops.any()) frameBytes *= blocksTogether_;
  }
  mailboxOffset = plan.frame.mailboxOffset;
  const size_t scheduled = plan.lockstep ? 1 : plan.stops.all().size();
  for (const Stop& stop : std::span(plan.stops.all()).first(scheduled)) {
    points.push_back(stop.point);
    std::vector<unsigned>& uniform = uniformResults_.emplace_back();
    if (stop.point.kind != executive::Point::Kind::Collective) continue;
    const ir::Instruction& instruction = *stop.point.instruction;
    if (!plan.divergence.rules().result(instruction).isUniform()) continue;
    for (unsigned i = 0; i < instruction.operands.size(); ++i) {
      if (instruction.operands[i].written) uniform.push_back(i);
    }
  }
}

PointId CompiledRoutine::run(std::span<Group> groups, std::byte* frames, PointId from) const {
  executive::Block& block = *groups.front().block;
  const FlushMode mode(flushes_, true);
  Trap trap(code_.sites.data(), trustsAddresses_);
  trap.flushes = flushes_;
  if (_setjmp(trap.landing) != 0) {
    if (trap.exception) std::rethrow_exception(trap.exception);
    throwBadAddress(block, trap.address);
  }
  const Region region = code_.regions[from];
  if (!takesRuns)
    return region(&block, block.parameters, groups.data(), groups.size(), frames, from);
  const uint32_t end = block.index.x + block.run;
  for (uint32_t x = block.index.x; x < end; x += blocksTogether_) {
    block.index.x = x;
    region(&block, block.parameters, groups.data(), groups.size(), frames,
           std::min(blocksTogether_, end - x));
  }
  if (streams_) _mm_sfence();
  return executive::kFinished;
}

void CompiledRoutine::resume(Group& group, Frame& frame) const {
  if (run({&group, 1}, reinterpret_cast<std::byte*>(&frame), frame.point) == executive::kFinished) {
    frame.point = executive::kFinished;
  }
}

bool CompiledRoutine::merge(Frame& into, const Frame& from, bool commit) const {
  auto* mine = reinterpret_cast<std::byte*>(&into);
  const auto* theirs = reinterpret_cast<const std::byte*>(&from);
  const std::vector<Home>& homes = homes_[into.point];

  for (const Home& home : homes) {
    if (home.kind != Home::Kind::Scalar) continue;
    if (std::memcmp(mine + home.offset, theirs + home.offset, home.bytes) != 0) return false;
  }
  for (const unsigned operand : uniformResults_[into.point]) {
    const auto resultIn = [&](const std::byte* frame, LaneMask active) {
      const std::byte* slot = frame + mailboxOffset + operand * executive::kMailboxStride;
      return reinterpret_cast<const uint32_t*>(slot)[std::countr_zero(active)];
    };
    if (resultIn(mine, into.active) != resultIn(theirs, from.active)) return false;
  }
  if (!commit) return true;

  for (const Home& home : homes) {
    if (home.kind == Home::Kind::Vector) {
      executive::copyLanes(mine + home.offset, theirs + home.offset, home.bytes, from.active);
    } else if (home.kind == Home::Kind::Bits) {
      auto& bits = *reinterpret_cast<LaneMask*>(mine + home.offset);
      bits ^= (bits ^ *reinterpret_cast<const LaneMask*>(theirs + home.offset)) & from.active;
    }
  }
  return true;
}

}  // namespace ocelot::cpu
