#include "trace-generators/file/recorder.h"

#include <algorithm>
#include <bit>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "trace-generators/lane_bits.h"

namespace ocelot::generators {
namespace {

using trace::MemoryRequest;
using trace::TraceEvent;

/// Before compression. A killed run loses less than this.
constexpr size_t kChunkBytes = size_t{128} << 10;
constexpr size_t kMostEventBytes = 10 * kMostNumberBytes;
constexpr size_t kMostRequestBytes = 36 * kMostNumberBytes;

bool hasSameShape(const MemoryRequest& a, const MemoryRequest& b) {
  return a.lanes == b.lanes && a.bytes == b.bytes && a.space == b.space && a.kind == b.kind &&
         a.clusterRank == b.clusterRank;
}

/// Gives `last` the addresses of `next`, which has the same lanes, and says whether they have all
/// moved by `shift`.
template <bool kAllLanes>
bool follow(MemoryRequest& __restrict last, const MemoryRequest& __restrict next, uint64_t shift) {
  uint64_t deviation = 0;
  const uint64_t lanes = kAllLanes ? UINT32_MAX : next.lanes;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLaneBits.size(); ++lane) {
    const uint64_t expected = kAllLanes ? shift : ifInLanes(lanes, lane, shift);
    deviation |= (next.addresses[lane] - last.addresses[lane]) ^ expected;
    last.addresses[lane] = next.addresses[lane];
  }
  return deviation == 0;
}

[[gnu::noinline]] char* writeNewRequest(FieldWriter writer, const MemoryRequest& request,
                                        uint64_t previous) {
  writer.byte(1 + (std::ranges::find(kTracedSpaces, request.space) - std::begin(kTracedSpaces)));
  writer.number(static_cast<unsigned>(request.kind));
  writer.number(request.clusterRank);
  writer.number(request.bytes);
  writer.mask(request.lanes);
  for (const unsigned lane : hydrazine::SetBits{request.lanes}) {
    writer.difference(request.addresses[lane] - previous);
    previous = request.addresses[lane];
  }
  return writer.next;
}

[[gnu::always_inline]] inline void writeRequest(FieldWriter& writer, const MemoryRequest& request,
                                                MemoryRequest& last) {
  const uint64_t previous = last.lanes == 0 ? 0 : last.addresses[std::countr_zero(last.lanes)];
  const uint64_t shift = request.addresses[std::countr_zero(request.lanes)] - previous;
  const auto moves = request.lanes == UINT32_MAX ? hydrazine::forHost<follow<true>>()
                                                 : hydrazine::forHost<follow<false>>();
  if (hasSameShape(request, last) && moves(last, request, shift)) {
    writer.byte(kShiftedRequest);
    writer.difference(shift);
  } else {
    last = request;
    writer.next = writeNewRequest(writer, request, previous);
  }
}

}  // namespace

void Recorder::initialize(const trace::KernelLaunch& launch) {
  launch_ = &launch;
  lastRequests_.resize(launch.code->instructions.size());
}

void Recorder::writeEvent(const TraceEvent& event) {
  FieldWriter writer = beginRecord(event.requests.size());
  char* const tagPlace = writer.next++;
  unsigned tag = kEventTag;
  const auto has = [&](RecordTag field, bool isPresent) {
    if (isPresent) tag |= field;
    return isPresent;
  };
  if (has(kHasBlock, !trace::isSameBlock(event.block, block_))) writeBlock(writer, event.block);
  if (has(kHasWarp, event.warp != warp_)) writer.difference(uint64_t{event.warp} - warp_);
  if (has(kHasPc, event.pc != nextPc_)) writer.number(event.pc);
  if (has(kHasActive, event.active != active_)) writer.mask(event.active);
  if (has(kHasExecuting, event.executing != event.active)) writer.mask(event.executing);
  if (has(kHasTargets, event.targets != 0)) writer.number(event.targets);
  if (has(kHasRequests, !event.requests.empty())) {
    std::vector<MemoryRequest>& last = lastRequests_[event.pc];
    if (last.size() < event.requests.size()) last.resize(event.requests.size());
    writer.number(event.requests.size());
    MemoryRequest* earlier = last.data();
    for (const MemoryRequest& request : event.requests) writeRequest(writer, request, *earlier++);
  }
  *tagPlace = static_cast<char>(tag);
  warp_ = event.warp;
  nextPc_ = event.pc + 1;
  active_ = event.active;
  ++events_;
  endRecord(writer);
}

inline void Recorder::writeBlock(FieldWriter& writer, const trace::Coordinates& block) {
  for (size_t i = 0; i < block.size(); ++i) writer.difference(uint64_t{block[i]} - block_[i]);
  block_ = block;
}

void Recorder::endBlock(const trace::Coordinates& block) {
  FieldWriter writer = beginRecord(0);
  writer.byte(kBlockEndTag);
  writeBlock(writer, block);
  endRecord(writer);
}

inline FieldWriter Recorder::beginRecord(size_t requests) {
  const size_t needed = used_ + kMostEventBytes + requests * kMostRequestBytes;
  if (needed > buffer_.size()) buffer_.resize(2 * needed);
  FieldWriter writer{&buffer_[used_]};
  if (run_ != 0) writer.byte(run_);
  events_ += run_;
  run_ = 0;
  return writer;
}

inline void Recorder::endRecord(const FieldWriter& writer) {
  used_ = writer.next - buffer_.data();
  if (used_ >= kChunkBytes) flush();
}

[[gnu::noinline]] void Recorder::flush() {
  if (used_ != 0) chunks_.write({ChunkType::Events, events_, {buffer_.data(), used_}});
  used_ = 0;
  events_ = 0;
}

void Recorder::finish() {
  endRecord(beginRecord(0));
  flush();
  std::string end;
  appendNumber(end, launch_->outcome == trace::KernelLaunch::Outcome::Faulted ? 1 : 0);
  chunks_.write({ChunkType::LaunchEnd, 0, end});
}

}  // namespace ocelot::generators
