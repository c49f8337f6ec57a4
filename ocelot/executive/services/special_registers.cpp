#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <mutex>

#include "hydrazine/bits.h"
#include "hydrazine/simd.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/layout.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"
#include "ocelot/semantics/lane_loops.h"

namespace ocelot::executive {
namespace {

using hydrazine::forHost;
using hydrazine::SetBits;
using ir::Special;
using semantics::broadcast;
using semantics::fillLanes;

/// As on an H100, whose clock rate the virtual device reports.
constexpr uint64_t kCyclesPerMicrosecond = 1980;
constexpr uint32_t kWarpSlots = 64;
/// The part of the reserved shared memory that cooperative groups use as scratch.
constexpr uint32_t kReservedScratchBytes = 288;

uint64_t steadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

uint64_t cycles() {
  const uint64_t now = steadyNanoseconds();
  return now / 1000 * kCyclesPerMicrosecond + now % 1000 * kCyclesPerMicrosecond / 1000;
}

/// Nanoseconds since 1970, but never set back.
uint64_t globalTimer() {
  static const uint64_t origin =
      std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() -
      steadyNanoseconds();
  return origin + steadyNanoseconds();
}

unsigned distance(Special from, Special to) {
  return static_cast<unsigned>(to) - static_cast<unsigned>(from);
}

uint32_t component(const Dim3& vector, unsigned axis) {
  return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

/// The components of the vectors that are the same in a whole block.
std::optional<uint32_t> vectorComponent(const Block& block, Special special) {
  if (const unsigned axis = distance(Special::NtidX, special); axis < 3) {
    return component(block.shape, axis);
  }
  if (const unsigned axis = distance(Special::CtaidX, special); axis < 3) {
    return component(block.index, axis);
  }
  if (const unsigned axis = distance(Special::NctaidX, special); axis < 3) {
    return component(block.grid, axis);
  }
  const Dim3& cluster = block.launch->cluster;
  if (const unsigned axis = distance(Special::ClusterIdX, special); axis < 3) {
    return component(block.index, axis) / component(cluster, axis);
  }
  if (const unsigned axis = distance(Special::NClusterIdX, special); axis < 3) {
    return component(block.grid, axis) / component(cluster, axis);
  }
  if (const unsigned axis = distance(Special::ClusterCtaidX, special); axis < 3) {
    return component(block.index, axis) % component(cluster, axis);
  }
  if (const unsigned axis = distance(Special::ClusterNctaidX, special); axis < 3) {
    return component(cluster, axis);
  }
  return std::nullopt;
}

uint32_t sharedBytes(const Launch& launch) {
  return launch.kernel->dynamicSharedOffset() + launch.dynamicSharedBytes;
}

/// The value of a register that is the same in all lanes.
uint64_t uniformValue(const Invocation& invocation, Special special) {
  const Block& block = *invocation.group->block;
  const Launch& launch = *block.launch;
  if (const auto value = vectorComponent(block, special)) {
    return *value;
  }
  switch (special) {
    case Special::NWarpId:
      return kWarpSlots;
    case Special::SmId:
      return block.grid.indexOf(block.index) % launch.multiprocessors;
    case Special::NSmId:
      return launch.multiprocessors;
    case Special::GridId:
      return launch.gridId;
    case Special::Clock:
    case Special::Clock64:
      return cycles();
    case Special::ClockHi:
      return cycles() >> 32;
    case Special::GlobalTimer:
    case Special::GlobalTimerLo:
      return globalTimer();
    case Special::GlobalTimerHi:
      return globalTimer() >> 32;
    case Special::IsExplicitCluster:
      return launch.explicitCluster ? 1 : 0;
    case Special::ClusterCtaRank:
      return block.clusterRank;
    case Special::ClusterNCtaRank:
      return launch.cluster.count();
    case Special::TotalSmemSize:
      return hydrazine::roundUp(sharedBytes(launch) - kReservedSharedBytes, kSharedGranule);
    case Special::AggrSmemSize:
      return sharedBytes(launch);
    case Special::DynamicSmemSize:
      return launch.dynamicSharedBytes;
    case Special::ReservedSmemOffsetBegin:
    case Special::ReservedSmemOffset0:
    case Special::ReservedSmemOffset1:
      return 0;
    case Special::ReservedSmemOffsetEnd:
      return kReservedScratchBytes;
    case Special::ReservedSmemOffsetCap:
      return kReservedSharedBytes;
    case Special::FrameBase:
      return invocation.frameBase;
    default:
      // The performance counters count nothing, and no kernel runs in a device graph.
      return special >= Special::EnvReg0
                 ? launch.environment.at(distance(Special::EnvReg0, special))
                 : 0;
  }
}

/// The value of a register that follows from the thread's place in its warp.
uint32_t laneValue(Special special, uint32_t thread) {
  const uint32_t bit = 1U << (thread % kWarpSize);
  switch (special) {
    case Special::LaneId:
      return thread % kWarpSize;
    case Special::WarpId:
      return thread / kWarpSize;
    case Special::LaneMaskEq:
      return bit;
    case Special::LaneMaskLe:
      return bit | (bit - 1);
    case Special::LaneMaskLt:
      return bit - 1;
    case Special::LaneMaskGe:
      return ~(bit - 1);
    default:
      return ~(bit | (bit - 1));
  }
}

/// Divides by a block's extent with a multiplication, which hosts have in vectors. It is exact
/// for what is less than a warp beyond the largest extent.
class Extent {
 public:
  explicit Extent(uint32_t size) : size_(size), factor_(((1U << kShift) + size - 1) / size) {}

  uint32_t quotient(uint32_t value) const { return value * factor_ >> kShift; }
  uint32_t remainder(uint32_t value) const { return value - quotient(value) * size_; }

 private:
  static constexpr unsigned kShift = 21;
  uint32_t size_;
  uint32_t factor_;
};

template <typename Lane>
void readThreadIndex(const Invocation& invocation, unsigned axis, Lane* values) {
  const auto fill = [&](auto make) { fillLanes(values, invocation.mask, make); };
  const Dim3 shape = invocation.group->block->shape;
  const Dim3 first = invocation.group->tid;
  if (first.x + kWarpSize <= shape.x) {
    if (axis != 0) return broadcast<Lane>(values, invocation.mask, component(first, axis));
    return fill([=](unsigned lane) { return first.x + lane; });
  }
  const Extent row(shape.x);
  if (axis == 0) return fill([=](unsigned lane) { return row.remainder(first.x + lane); });
  const Extent plane(shape.y);
  const auto rows = [=](unsigned lane) { return first.y + row.quotient(first.x + lane); };
  if (axis == 1) return fill([=](unsigned lane) { return plane.remainder(rows(lane)); });
  fill([=](unsigned lane) { return first.z + plane.quotient(rows(lane)); });
}

template <typename Lane>
void read(const Invocation& invocation, Special special, Lane* values) {
  if (special <= Special::TidZ) {
    readThreadIndex(invocation, distance(Special::TidX, special), values);
  } else if (special == Special::LaneId || special == Special::WarpId ||
             (special >= Special::LaneMaskEq && special <= Special::LaneMaskGt)) {
    for (const unsigned lane : SetBits{invocation.mask}) {
      values[lane] = laneValue(special, invocation.group->firstThread + lane);
    }
  } else {
    broadcast(values, invocation.mask, static_cast<Lane>(uniformValue(invocation, special)));
  }
}

template <typename Lane>
void move(const Invocation& invocation, uint64_t special) {
  read(invocation, static_cast<Special>(special), static_cast<Lane*>(invocation.operands[0]));
}

// Nearly every thread starts with some of these, so they go without the search of `read`.

void moveThreadIndex(const Invocation& invocation, uint64_t axis) {
  readThreadIndex(invocation, axis, static_cast<uint32_t*>(invocation.operands[0]));
}

void moveLaneIndex(const Invocation& invocation, uint64_t /*detail*/) {
  const uint32_t first = invocation.group->firstThread;
  fillLanes(static_cast<uint32_t*>(invocation.operands[0]), invocation.mask,
            [=](unsigned lane) { return laneValue(Special::LaneId, first + lane); });
}

template <Dim3 Block::* kVector>
void moveComponent(const Invocation& invocation, uint64_t axis) {
  broadcast(static_cast<uint32_t*>(invocation.operands[0]), invocation.mask,
            component(invocation.group->block->*kVector, axis));
}

Service findWordMove(Special special) {
  const std::pair<Special, decltype(Service::function)> vectors[] = {
      {Special::TidX, forHost<moveThreadIndex>()},
      {Special::NtidX, forHost<moveComponent<&Block::shape>>()},
      {Special::CtaidX, forHost<moveComponent<&Block::index>>()},
      {Special::NctaidX, forHost<moveComponent<&Block::grid>>()}};
  for (const auto& [first, function] : vectors) {
    if (const unsigned axis = distance(first, special); axis < 3) return {function, axis};
  }
  if (special == Special::LaneId) return {forHost<moveLaneIndex>()};
  return {move<uint32_t>, static_cast<uint64_t>(special)};
}

/// As in `mov.v4.u32 {a, b, c, d}, %tid`.
constexpr size_t kMostOperands = 8;

/// Reads the special registers into arrays, and runs the `Operation` in `detail` on those.
void readAndOperate(const Invocation& invocation, uint64_t detail) {
  struct alignas(16) Values {
    std::array<uint32_t, kWarpSize> narrow;
    std::array<uint64_t, kWarpSize> wide;
  };
  const auto& operands = invocation.instruction->operands;
  std::array<Values, kMostOperands> values;
  std::array<void*, kMostOperands> arrays = {};
  for (size_t i = 0; i < operands.size(); ++i) {
    arrays[i] = invocation.operands[i];
    if (operands[i].kind != ir::Operand::Kind::Special) {
      continue;
    }
    if (ir::bytesOf(operands[i].type) == sizeof(uint64_t)) {
      arrays[i] = values[i].wide.data();
      read(invocation, operands[i].special(), values[i].wide.data());
    } else {
      arrays[i] = values[i].narrow.data();
      read(invocation, operands[i].special(), values[i].narrow.data());
    }
  }
  (*reinterpret_cast<const semantics::Operation*>(detail))(arrays.data(), invocation.mask);
}

/// A copy that lives as long as the process. There are only so many conversions.
const semantics::Operation* intern(const semantics::Operation& operation) {
  static std::mutex mutex;
  static auto& known = *new std::deque<semantics::Operation>;
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find_if(known, [&](const semantics::Operation& other) {
    return other.function == operation.function && other.detail == operation.detail;
  });
  return found != known.end() ? &*found : &known.emplace_back(operation);
}

bool isSpecial(const ir::Operand& operand) { return operand.kind == ir::Operand::Kind::Special; }

}  // namespace

std::optional<Service> findSpecialRegisterService(const ir::Instruction& instruction) {
  const auto& operands = instruction.operands;
  if (std::ranges::none_of(operands, isSpecial) || operands.size() > kMostOperands) {
    return std::nullopt;
  }
  const unsigned bits = ir::bitsOf(instruction.type());
  if (instruction.opcode() == ir::Opcode::Mov && operands.size() == 2 && bits >= 32) {
    return bits == 64 ? Service{move<uint64_t>, operands[1].id}
                      : findWordMove(operands[1].special());
  }
  ir::Instruction onRegisters = instruction;
  for (ir::Operand& operand : onRegisters.operands) {
    if (isSpecial(operand)) {
      operand.kind = ir::Operand::Kind::Register;
    }
  }
  const auto operation = semantics::findOperation(onRegisters);
  if (!operation) {
    return std::nullopt;
  }
  return Service{readAndOperate, reinterpret_cast<uintptr_t>(intern(*operation))};
}

}  // namespace ocelot::executive
