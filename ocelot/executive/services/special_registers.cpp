#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <mutex>

#include "hydrazine/bits.h"
#include "ocelot/executive/address_map.h"
#include "ocelot/executive/services/families.h"
#include "ocelot/executive/services/lanes.h"

namespace ocelot::executive {
namespace {

using hydrazine::SetBits;
using ir::Special;

/// As on an H100, whose clock rate the virtual device reports.
constexpr uint64_t kCyclesPerMicrosecond = 1980;
constexpr uint32_t kWarpSlots = 64;
constexpr uint32_t kSharedAllocationUnit = 128;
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
      return ((uint64_t{block.index.z} * block.grid.y + block.index.y) * block.grid.x +
              block.index.x) %
             launch.multiprocessors;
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
      return hydrazine::roundUp(sharedBytes(launch) - kReservedSharedBytes, kSharedAllocationUnit);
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

template <typename Lane>
void readThreadIndex(const Invocation& invocation, unsigned axis, Lane* values) {
  const Dim3 shape = invocation.group->block->shape;
  Dim3 thread = invocation.group->tid;
  if (thread.x + kWarpSize <= shape.x) {
    const uint32_t first = component(thread, axis);
    const uint32_t step = axis == 0 ? 1 : 0;
    return forEachLane(invocation.mask, [=](unsigned lane) { values[lane] = first + lane * step; });
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if ((invocation.mask >> lane & 1) != 0) {
      values[lane] = component(thread, axis);
    }
    if (++thread.x == shape.x) {
      thread.x = 0;
      if (++thread.y == shape.y) {
        thread.y = 0;
        ++thread.z;
      }
    }
  }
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
    const auto value = static_cast<Lane>(uniformValue(invocation, special));
    forEachLane(invocation.mask, [=](unsigned lane) { values[lane] = value; });
  }
}

template <typename Lane>
void move(const Invocation& invocation, uint64_t special) {
  read(invocation, static_cast<Special>(special), static_cast<Lane*>(invocation.operands[0]));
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
    return Service{bits == 64 ? move<uint64_t> : move<uint32_t>, operands[1].id};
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
