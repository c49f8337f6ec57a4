#include "trace-generators/live/translator.h"

#include <algorithm>
#include <set>
#include <utility>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/file/recorder.h"
#include "trace-generators/file/records.h"
#include "trace-generators/lane_bits.h"

namespace ocelot::generators {
namespace {

using trace::Access;
using trace::KernelLaunch;
using trace::kWarpSize;
using trace::LaneMask;
using trace::MemoryRequest;
using Kind = WrittenInstruction::Kind;

/// `kept` has the bits of a sum that count.
template <typename Register>
void addDisplacement(uint64_t* __restrict addresses, const Register* __restrict bases,
                     uint64_t displacement, uint64_t kept, uint64_t lanes) {
  if (lanes == trace::kAllLanes) {
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      addresses[lane] = (bases[lane] + displacement) & kept;
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    addresses[lane] = (bases[lane] + displacement) & ifInLanes(lanes, lane, kept);
  }
}

}  // namespace

Translator::Translator(std::shared_ptr<MappedKernel> kernel, KernelLaunch launch)
    : kernel_(std::move(kernel)),
      launch_(std::move(launch)),
      instructions_(launch_.code->instructions.data()),
      hasClusters_(trace::volumeOf(launch_.cluster) > 1) {}

void Translator::begin(Pipeline& pipeline) {
  std::unique_ptr<trace::TraceGenerator> generator = pipeline.generatorFor(launch_);
  generator->initialize(launch_);
  generator_ = std::move(generator);
  recorder_ = dynamic_cast<Recorder*>(generator_.get());
  start_ = std::chrono::steady_clock::now();
}

/// Whatever comes next shows that the last instruction is done, or has begun to wait.
inline void Translator::settle() {
  if (stage_ == Stage::Idle) return;
  if (stage_ != Stage::Delivered) deliverWithRequests();
  if (std::exchange(stage_, Stage::Idle) == Stage::Delivered) generator_->postEvent(event_);
}

[[gnu::always_inline]] inline void Translator::deliver() {
  if (recorder_ != nullptr) return recorder_->event(event_);
  stage_ = Stage::Delivered;
  generator_->event(event_);
}

void Translator::deliverWithRequests() {
  stage_ = Stage::Idle;
  event_.requests = gathered_;
  deliver();
}

void Translator::enter(const trace::InstructionEvent& warp) {
  settle();
  if (warp.function != function_) {
    function_ = warp.function;
    map_ = kernel_->mapOf(*function_);
  }
  registers_ = warp.registers;
  event_.block = warp.block;
  event_.warp = warp.warp;
}

bool Translator::step(uint32_t index, LaneMask active, LaneMask executing) {
  settle();
  const WrittenInstruction& written = map_[index];
  event_.pc = written.pc;
  event_.instruction = instructions_ + written.pc;
  event_.active = active;
  event_.executing = executing;
  event_.targets = 0;
  event_.requests = {};
  if (written.kind != Kind::Plain) return stepOther(written);
  deliver();
  return false;
}

[[gnu::noinline]] bool Translator::stepOther(const WrittenInstruction& written) {
  const Kind kind = written.kind;
  if (kind >= Kind::DirectAccess && event_.executing != 0) {
    // In a cluster, a shared address also says whose memory it is.
    if (kind != Kind::DirectAccess || (hasClusters_ && written.space == ir::Space::Shared)) {
      stage_ = kind == Kind::PiecewiseAccess ? Stage::AwaitingPieces : Stage::AwaitingAccesses;
      gathered_.clear();
      return true;
    }
    requestDirectly(written);
  } else if (kind == Kind::InvertedBranch) {
    event_.executing ^= event_.active;
  } else if (kind == Kind::IndexedBranch) {
    event_.targets = countTargets(written.operand);
  }
  if (kind != Kind::Added) deliver();
  return false;
}

inline void Translator::requestDirectly(const WrittenInstruction& written) {
  static constexpr uint64_t kNoBases[kWarpSize] = {};
  const ir::Operand& address = written.operand;
  const bool isShort = address.isRegister() && address.type == ir::Type::U32;
  const uint64_t kept = isShort || written.space != ir::Space::Global ? UINT32_MAX : UINT64_MAX;
  const void* bases = address.isRegister() ? registers_->lanes(address.id) : kNoBases;
  const auto add = [&]<typename Register>(const Register* lanes) {
    hydrazine::forHost<addDisplacement<Register>>()(direct_.addresses.data(), lanes, address.value,
                                                    kept, event_.executing);
  };
  isShort ? add(static_cast<const uint32_t*>(bases)) : add(static_cast<const uint64_t*>(bases));
  direct_.space = written.space;
  direct_.kind = written.access;
  direct_.bytes = written.bytes;
  direct_.lanes = event_.executing;
  event_.requests = {&direct_, 1};
}

[[gnu::noinline]] uint32_t Translator::countTargets(const ir::Operand& index) const {
  const std::span labels = std::span(event_.instruction->ir->operands).subspan(1);
  std::set<ir::BlockId> targets;
  for (const unsigned lane : hydrazine::SetBits{event_.executing}) {
    const uint64_t chosen = index.isRegister() ? registers_->read(index.id, lane) : index.value;
    if (chosen < labels.size()) targets.insert(labels[chosen].id);
  }
  return targets.size();
}

void Translator::access(std::span<const Access> accesses) {
  if (stage_ != Stage::AwaitingAccesses && stage_ != Stage::AwaitingPieces) return;
  for (const Access& access : accesses) gather(access);
  if (stage_ == Stage::AwaitingAccesses) deliverWithRequests();
}

/// Adds an access to the first request of its sort that its lane is not yet a part of.
void Translator::gather(const Access& access) {
  if (access.bytes == 0) return;
  const LaneMask lane = trace::laneBit(access.lane);
  const uint32_t bytes = std::min(access.bytes, kMostAccessBytes);
  const uint8_t rank = access.space == ir::Space::Shared ? access.clusterRank : 0;
  const auto found = std::ranges::find_if(gathered_, [&](const MemoryRequest& each) {
    return (each.lanes & lane) == 0 && each.space == access.space && each.kind == access.kind &&
           each.bytes == bytes && each.clusterRank == rank;
  });
  MemoryRequest& request =
      found != gathered_.end()
          ? *found
          : gathered_.emplace_back(MemoryRequest{access.space, access.kind, rank, bytes});
  request.lanes |= lane;
  request.addresses[access.lane] = access.address;
}

void Translator::endBlock(const trace::Coordinates& block) {
  settle();
  generator_->endBlock(block);
}

void Translator::end(bool hasFailed) {
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start_;
  if (stage_ == Stage::AwaitingAccesses || stage_ == Stage::AwaitingPieces) deliverWithRequests();
  launch_.outcome = hasFailed ? KernelLaunch::Outcome::Faulted : KernelLaunch::Outcome::Completed;
  launch_.hostSeconds = time.count();
  generator_->finish();
}

}  // namespace ocelot::generators
