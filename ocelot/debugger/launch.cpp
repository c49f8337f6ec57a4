#include "ocelot/debugger/launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "hydrazine/bits.h"

namespace ocelot::debugger {
namespace {

/// Whether this is the instruction that the loader puts before a function's own first one.
bool findsFrame(const ir::Function& function, const ir::Instruction& instruction) {
  const auto& first = function.blocks.front().instructions;
  if (first.size() < 2 || &instruction != &first.front() || instruction.operands.empty())
    return false;
  const ir::Operand& source = instruction.operands.back();
  return source.kind == ir::Operand::Kind::Special && source.special() == ir::Special::FrameBase;
}

}  // namespace

Launch::Launch(const trace::LaunchEvent& event)
    : module(event.module),
      kernel(event.kernel),
      name(event.child == 0 ? std::to_string(event.number)
                            : fmt::format("{}.{}", event.number, event.child)),
      gridSize(event.grid),
      blockSize(event.block),
      clusterSize(event.cluster),
      parameters(event.parameters.begin(), event.parameters.end()) {}

void Launch::beginBlock(const trace::BlockEvent& event) {
  const uint64_t index = linearIndex(event.index, gridSize);
  started.resize(std::max<size_t>(started.size(), index + 1));
  started[index] = true;
  Block& block = blocks[index] = {event};
  for (uint32_t warp = 0; warp < warpsPerBlock(); ++warp) block.warps.emplace_back(lanesOf(warp));
}

uint64_t Launch::peerOf(uint64_t block, uint32_t rank) const {
  return linearIndex(trace::peerInCluster(coordinatesAt(block, gridSize), rank, clusterSize),
                     gridSize);
}

LaneMask Launch::lanesOf(uint32_t warp) const {
  return hydrazine::lowBits(volumeOf(blockSize) - uint64_t{warp} * kWarpSize);
}

std::string describe(const Launch& launch) {
  return fmt::format("Launch {}: {}, grid {}, block {}", launch.name,
                     trace::demangle(launch.kernel->name), describe(launch.gridSize),
                     describe(launch.blockSize));
}

Thread::State Thread::state() const {
  if (!launch->hasStarted(block)) return State::NotStarted;
  if (warp() == nullptr || hasLane(warp()->exitedLanes(), lane())) return State::Exited;
  return position() != nullptr ? State::Live : State::NotStarted;
}

const Block* Thread::liveBlock() const {
  const auto found = launch->blocks.find(block);
  return found == launch->blocks.end() ? nullptr : &found->second;
}

const Warp* Thread::warp() const {
  const Block* live = liveBlock();
  return live == nullptr ? nullptr : &live->warps.at(warpIndex());
}

const Position* Thread::position() const {
  const Warp* own = warp();
  return own == nullptr ? nullptr : own->positionOf(lane());
}

std::vector<Frame> Thread::stack() const {
  std::vector<Frame> frames;
  const Position* own = position();
  if (own == nullptr) return frames;
  const auto add = [&](const trace::CallSite& site, size_t depth) {
    for (trace::SourcePosition& source :
         trace::sourcePositions(*launch->module, site.function->name, site.instruction->location)) {
      frames.push_back(
          {std::move(source), true, site.function, site.instruction, depth, site.frameBase});
    }
    frames.back().isInlined = false;
  };
  const ir::Instruction* ahead = &warp()->instructionAhead(*own, lane());
  add({own->function, findsFrame(*own->function, *ahead) ? ahead + 1 : ahead, own->frameBase},
      own->callers.size());
  for (size_t depth = own->callers.size(); depth-- != 0;) add(own->callers[depth], depth);
  return frames;
}

std::string Thread::name() const {
  return fmt::format("block {}, thread {}, warp {}, lane {}",
                     describe(coordinatesAt(block, launch->gridSize)),
                     describe(coordinatesAt(index, launch->blockSize)), warpIndex(), lane());
}

}  // namespace ocelot::debugger
