#pragma once

#include <map>
#include <memory>
#include <vector>

#include "trace-generators/metrics/counts.h"
#include "trace-generators/pipeline.h"

namespace ocelot::tools {

/// Sums over some of a kernel's instructions.
struct Totals {
  generators::Executions instructions;
  generators::Executions branches;
  generators::Traffic::Total global;
  generators::Traffic::Total shared;
  uint64_t flops = 0;

  void add(const trace::KernelCode& code, const generators::InstructionCounts& counts, uint32_t pc);
  uint64_t globalBytes() const { return global.actual * generators::kSectorBytes; }
  /// Sectors, wavefronts and splits that a better access pattern or branch would save.
  uint64_t waste() const { return global.excess() + shared.excess() + branches.splits; }
};

struct LaunchProfile {
  trace::KernelLaunch launch;
  Totals totals;
  generators::Counters counters;
};

/// The first of an instruction's requests that had the most excess cost.
struct Sample {
  trace::MemoryRequest request;
  generators::RequestCost cost;
  trace::Coordinates block = {};
  uint32_t warp = 0;
};

/// Over all launches of a kernel.
struct KernelProfile {
  /// A source line, or without line information one instruction.
  struct Line {
    /// Of its first instruction.
    uint32_t pc = 0;
    Totals totals;
  };

  explicit KernelProfile(const trace::KernelLaunch& launch) : first(launch), counts(*launch.code) {}

  const trace::KernelCode& code() const { return *first.code; }
  Totals totals() const;
  /// Those that waste most come first, and then those that ran most.
  std::vector<Line> worstLines(size_t count) const;

  trace::KernelLaunch first;
  uint64_t launches = 0;
  uint64_t unfinishedLaunches = 0;
  generators::InstructionCounts counts;
  /// By pc.
  std::map<uint32_t, Sample> samples;
};

/// For the launches of a stored trace, which come one after another.
class Profile final : public generators::Consumer {
 public:
  std::unique_ptr<trace::TraceGenerator> generatorFor(const trace::KernelLaunch& launch) override;

  const std::vector<LaunchProfile>& launches() const { return launches_; }
  /// Those that ran the most instructions come first.
  std::vector<const KernelProfile*> kernels() const;

 private:
  class Counter;

  std::vector<LaunchProfile> launches_;
  /// In the order of their first launches.
  std::vector<std::unique_ptr<KernelProfile>> kernels_;
  std::map<const trace::KernelCode*, KernelProfile*> byCode_;
};

}  // namespace ocelot::tools
