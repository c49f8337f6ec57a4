#pragma once

#include <cstdint>
#include <string>

namespace ocelot::ir {

/// Special registers. The components of a vector are consecutive: x, y, z.
// clang-format off
enum class Special : uint16_t {
  TidX, TidY, TidZ, NtidX, NtidY, NtidZ, CtaidX, CtaidY, CtaidZ, NctaidX, NctaidY, NctaidZ,
  LaneId, WarpId, NWarpId, SmId, NSmId, GridId,
  LaneMaskEq, LaneMaskLe, LaneMaskLt, LaneMaskGe, LaneMaskGt,
  Clock, ClockHi, Clock64, GlobalTimer, GlobalTimerLo, GlobalTimerHi,
  IsExplicitCluster, ClusterIdX, ClusterIdY, ClusterIdZ, NClusterIdX, NClusterIdY, NClusterIdZ,
  ClusterCtaidX, ClusterCtaidY, ClusterCtaidZ, ClusterNctaidX, ClusterNctaidY, ClusterNctaidZ,
  ClusterCtaRank, ClusterNCtaRank,
  TotalSmemSize, AggrSmemSize, DynamicSmemSize, CurrentGraphExec,
  ReservedSmemOffsetBegin, ReservedSmemOffsetEnd, ReservedSmemOffsetCap,
  ReservedSmemOffset0, ReservedSmemOffset1,
  /// Not PTX: the local address of a called function's variables, once they are laid out.
  FrameBase,
  Pm0, Pm7 = Pm0 + 7, Pm0Wide, Pm7Wide = Pm0Wide + 7,
  EnvReg0, EnvReg31 = EnvReg0 + 31,
};
// clang-format on

/// As PTX spells it: "%tid.x".
std::string nameOf(Special special);

constexpr bool isClock(Special special) {
  return special >= Special::Clock && special <= Special::GlobalTimerHi;
}

}  // namespace ocelot::ir
