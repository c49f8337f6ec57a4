#include "trace-generators/file/replay.h"

#include <bit>
#include <utility>

#include "hydrazine/bits.h"
#include "ocelot/trace/geometry.h"
#include "trace-generators/file/encoding.h"
#include "trace-generators/file/records.h"

namespace ocelot::generators {
namespace {

using trace::KernelLaunch;
using trace::MemoryRequest;

/// Far above what any instruction does. They bound the work that a bad trace can cause.
constexpr uint64_t kMostRequests = 4096;
constexpr uint64_t kMostClusterRank = 255;

void readRequest(FieldReader& fields, MemoryRequest& request) {
  const uint64_t tag = fields.numberIn(0, std::size(kTracedSpaces));
  if (tag == kShiftedRequest) {
    const uint64_t shift = fields.difference();
    for (const unsigned lane : hydrazine::SetBits{request.lanes}) request.addresses[lane] += shift;
  } else {
    uint64_t address = request.lanes == 0 ? 0 : request.addresses[std::countr_zero(request.lanes)];
    request.space = kTracedSpaces[tag - 1];
    request.kind = static_cast<trace::AccessKind>(fields.numberIn(0, 2));
    request.clusterRank = fields.numberIn(0, kMostClusterRank);
    request.bytes = fields.numberIn(1, kMostAccessBytes);
    request.lanes = fields.mask();
    request.addresses = {};
    for (const unsigned lane : hydrazine::SetBits{request.lanes}) {
      request.addresses[lane] = address += fields.difference();
    }
  }
  if (request.lanes == 0) throw Damage("a memory request has no lanes");
}

class Player {
 public:
  Player(const KernelLaunch& launch, trace::TraceGenerator& generator)
      : launch_(launch),
        instructions_(launch.code->instructions),
        generator_(generator),
        lastRequests_(instructions_.size()) {}

  void play(std::string_view records) {
    for (FieldReader fields(records); !fields.atEnd();) {
      const unsigned tag = fields.byte();
      if (tag == kBlockEndTag) {
        settle();
        readBlock(fields);
        generator_.endBlock(event_.block);
      } else if (tag >= kEventTag) {
        playEvent(tag, fields);
      } else {
        for (unsigned i = 0; i < tag; ++i) playEvent(kEventTag, fields);
      }
    }
  }

  /// Only what follows an event shows that its instruction did not fault.
  void settle() {
    if (std::exchange(unsettled_, false)) generator_.postEvent(event_);
  }

 private:
  void playEvent(unsigned tag, FieldReader& fields) {
    settle();
    if (tag & kHasBlock) readBlock(fields);
    if (tag & kHasWarp) {
      event_.warp += fields.difference();
      if (uint64_t{event_.warp} * trace::kWarpSize >= trace::volumeOf(launch_.block)) {
        throw Damage("a warp is outside its block");
      }
    }
    const uint64_t pc = tag & kHasPc ? fields.number() : nextPc_;
    if (pc >= instructions_.size()) throw Damage("an instruction is outside its kernel");
    event_.pc = pc;
    event_.instruction = &instructions_[pc];
    nextPc_ = pc + 1;
    if (tag & kHasActive) event_.active = fields.mask();
    event_.executing = tag & kHasExecuting ? fields.mask() : event_.active;
    event_.targets = tag & kHasTargets ? fields.numberIn(1, trace::kWarpSize) : 0;
    event_.requests = tag & kHasRequests ? readRequests(fields) : std::span<MemoryRequest>();
    unsettled_ = true;
    generator_.event(event_);
  }

  void readBlock(FieldReader& fields) {
    for (size_t i = 0; i < event_.block.size(); ++i) {
      event_.block[i] += fields.difference();
      if (event_.block[i] >= launch_.grid[i]) throw Damage("a block is outside its grid");
    }
  }

  std::span<MemoryRequest> readRequests(FieldReader& fields) {
    std::vector<MemoryRequest>& last = lastRequests_[event_.pc];
    const size_t count = fields.numberIn(1, kMostRequests);
    if (last.size() < count) last.resize(count);
    const std::span requests(last.data(), count);
    for (MemoryRequest& request : requests) readRequest(fields, request);
    return requests;
  }

  const KernelLaunch& launch_;
  const std::vector<trace::KernelCode::Instruction>& instructions_;
  trace::TraceGenerator& generator_;
  trace::TraceEvent event_;
  uint64_t nextPc_ = 0;
  bool unsettled_ = false;
  /// By pc.
  std::vector<std::vector<MemoryRequest>> lastRequests_;
};

}  // namespace

KernelLaunch::Outcome outcomeIn(const Chunk& chunk) {
  if (chunk.type != ChunkType::LaunchEnd) throw Damage("a chunk is of the wrong type");
  return FieldReader(chunk.bytes).numberIn(0, 1) == 0 ? KernelLaunch::Outcome::Completed
                                                      : KernelLaunch::Outcome::Faulted;
}

void replay(ChunkReader& chunks, KernelLaunch& launch, trace::TraceGenerator& generator) {
  launch.outcome = KernelLaunch::Outcome::Running;
  generator.initialize(launch);
  Player player(launch, generator);
  std::optional<Chunk> chunk;
  while ((chunk = chunks.next()) && chunk->type == ChunkType::Events) player.play(chunk->bytes);
  const auto outcome = chunk ? outcomeIn(*chunk) : KernelLaunch::Outcome::Truncated;
  if (outcome == KernelLaunch::Outcome::Completed) player.settle();
  launch.outcome = outcome;
  generator.finish();
}

}  // namespace ocelot::generators
