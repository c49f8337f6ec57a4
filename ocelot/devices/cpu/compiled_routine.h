#pragma once

#include <memory>
#include <vector>

#include "ocelot/devices/cpu/callout.h"
#include "ocelot/devices/cpu/plan/plan.h"

namespace ocelot::cpu {

/// Compiled code for the groups `[groups, groups + count)`, from one point to their next stop. It
/// returns what `Routine::run` does. For a kernel in lockstep, `from` is instead a number of
/// blocks.
using Region = executive::PointId (*)(const executive::Block* block, const std::byte* parameters,
                                      executive::Group* groups, uint64_t count, std::byte* frames,
                                      executive::PointId from);

/// What compiled code calls. `site` is an index into the routine's sites.
using Callout = void (*)(uint32_t site, executive::Group* group, std::byte* scratch,
                         executive::LaneMask mask, uint32_t frameBase);
constexpr const char* kExecuteSymbol = "ocelot.execute";
constexpr const char* kFailSymbol = "ocelot.fail";
/// `TimeLimit::overdue`.
constexpr const char* kOverdueSymbol = "ocelot.overdue";

/// A function's machine code.
struct MachineCode {
  /// By point.
  const Region* regions = nullptr;
  std::vector<Site> sites;
  /// Unloads the code when it goes.
  std::shared_ptr<void> owner;
};

class CompiledRoutine final : public executive::Routine {
 public:
  CompiledRoutine(const executive::BoundFunction& bound, const Plan& plan, MachineCode code);

  void resume(executive::Group& group, executive::Frame& frame) const override;
  executive::PointId run(std::span<executive::Group> groups, std::byte* frames,
                         executive::PointId from) const override;
  bool merge(executive::Frame& into, const executive::Frame& from, bool commit) const override;

  /// The definitions of `kExecuteSymbol` and `kFailSymbol`.
  static const Callout kExecute;
  static const Callout kFail;

 private:
  MachineCode code_;
  bool trustsAddresses_;
  bool flushes_;
  /// Some stores pass the caches by.
  bool streams_;
  /// See `Lockstep::blocksTogether`.
  uint32_t blocksTogether_ = 1;
  /// By point: the live values, and the results in the mailbox that the code takes to be uniform.
  std::vector<std::vector<Home>> homes_;
  std::vector<std::vector<unsigned>> uniformResults_;
};

}  // namespace ocelot::cpu
